package api

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/storey/storey/internal/forum"
	"github.com/storey/storey/internal/privacy"
)

// Progress says how far a merge or an erasure has come.
type Progress struct {
	Done bool `json:"done" doc:"Otherwise the server goes on with it by itself"`
}

type erasure struct {
	Password string `json:"password,omitempty" doc:"Needed if the account has one"`
}

type merge struct {
	Into string `json:"into" doc:"The id of the post that gets the comments"`
}

func (s *server) threadRoutes() {
	const tag = "Embedding"
	handleEmpty(s, route{id: "rekey-post", tag: tag, pattern: "PUT /admin/posts/{post}/page", summary: "Attach a post to another page (admins)"},
		func(ctx context.Context, in *struct {
			PostParam
			Body forum.Page
		}) error {
			return s.Threads.Rekey(ctx, actorOf(ctx), in.post, in.Body)
		})
	handle(s, route{id: "merge-post", tag: tag, pattern: "POST /admin/posts/{post}/merge", summary: "Move a post's comments to another, and leave a redirect (admins)"},
		func(ctx context.Context, in *struct {
			PostParam
			Body merge
		}) (o Progress, err error) {
			into, err := inputID("into", in.Body.Into)
			if err == nil {
				o.Done, err = s.Threads.Merge(ctx, actorOf(ctx), in.post, into)
			}
			return o, err
		})
}

func (s *server) privacyRoutes() {
	const tag = "Accounts"
	download := s.operation(route{id: "download-data", tag: tag, pattern: "GET /me/export", summary: "Download all your data", scope: forum.ScopeCredentials})
	download.Responses = map[string]*huma.Response{"200": {Content: map[string]*huma.MediaType{"application/json": {Schema: schemaOf[privacy.Data](s)}}}}
	huma.Register(s.api, download, func(ctx context.Context, _ *struct{}) (*huma.StreamResponse, error) {
		send, err := s.Privacy.Download(ctx, actorOf(ctx))
		return &huma.StreamResponse{Body: func(ctx huma.Context) {
			_, w := humago.Unwrap(ctx)
			send(w)
		}}, err
	})
	handle(s, route{id: "erase-self", tag: tag, pattern: "DELETE /me", summary: "Erase your account and all that you wrote", scope: forum.ScopeCredentials},
		func(ctx context.Context, in *struct{ Body *erasure }) (o Progress, err error) {
			o.Done, err = s.Privacy.EraseSelf(ctx, actorOf(ctx), cmp.Or(in.Body, &erasure{}).Password)
			return o, err
		})
	handle(s, route{id: "erase-user", tag: tag, pattern: "DELETE /admin/users/{user}", summary: "Erase a user and all that they wrote (admins)"},
		func(ctx context.Context, in *UserParam) (o Progress, err error) {
			o.Done, err = s.Privacy.Erase(ctx, actorOf(ctx), in.user)
			return o, err
		})
}

// forward returns where a request to a merged post should go. For a comment that the merge has not brought, that is a 404.
func (s *server) forward(r *http.Request) string {
	oldPost, _ := forum.ParseID(r.PathValue("post"))
	oldComment, _ := forum.ParseID(r.PathValue("comment"))
	post, comment, _ := s.Discussion.Forward(r.Context(), oldPost, oldComment)
	return strings.NewReplacer(oldPost.String(), post.String(), oldComment.String(), comment.String()).Replace(r.URL.RequestURI())
}
