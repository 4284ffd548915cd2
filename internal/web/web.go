// Package web serves the use cases as HTML, with the scripts that improve it and the widget. It holds no rules and no SQL.
//
// Every page works as plain links and forms. The scripts send the same forms, and ask for JSON instead of a redirect.
package web

import (
	"cmp"
	"log/slog"
	"net/http"
	"strings"

	"github.com/storey/storey/internal/account"
	"github.com/storey/storey/internal/cache"
	"github.com/storey/storey/internal/discussion"
	"github.com/storey/storey/internal/limit"
	"github.com/storey/storey/internal/moderation"
	"github.com/storey/storey/internal/screen"
)

// Options are the operator's choices.
type Options struct {
	SiteName     string `default:"Storey" help:"The name at the top of every page."`
	RemoteImages bool   `help:"Show the images that texts take from other hosts, which then learn who reads them. Otherwise they are links."`
}

// Services are what the pages call.
type Services struct {
	Options
	Accounts   *account.Service
	Discussion *discussion.Service
	Screen     *screen.Screen
	Moderation *moderation.Service
	Pages      *cache.Cache
	Proxies    limit.Proxies
	Log        *slog.Logger
	PublicURL  string // may be empty
	// Serves is false on a node whose roles leave the pages to others.
	Serves bool
}

type site struct {
	Services
	languages []*language
	assets    map[string]*asset
	forgery   *http.CrossOriginProtection
	policy    []string
	secure    bool
}

// access turns away early those whom a page is not for. What a user may do is the use case's matter.
type access int

const (
	anyone access = iota
	signedIn
	moderators
	admins
)

type route struct {
	pattern string
	access  access
	serve   func(*visit) error
}

const (
	onPost    = "/p/{post}"
	onComment = onPost + "/c/{comment}"
)

var routes = []route{
	{"GET /{$}", anyone, (*visit).front},
	{"GET /b/{board}", anyone, (*visit).front},
	{"GET /feed.atom", anyone, (*visit).postFeed},
	{"GET /b/{board}/feed.atom", anyone, (*visit).postFeed},
	{"GET " + onPost + "/feed.atom", anyone, (*visit).commentFeed},
	{"GET " + onPost, anyone, (*visit).post},
	{"GET " + onComment, anyone, (*visit).permalink},
	{"POST /language", anyone, (*visit).setLanguage},

	{"GET /new", signedIn, (*visit).newPostForm},
	{"POST /new", signedIn, (*visit).createPost},
	{"GET " + onPost + "/edit", signedIn, (*visit).editPostForm},
	{"POST " + onPost + "/edit", signedIn, (*visit).editPost},
	{"GET " + onPost + "/delete", signedIn, asks("delete")},
	{"POST " + onPost + "/delete", signedIn, (*visit).deletePost},
	{"GET " + onPost + "/report", signedIn, asks("report")},
	{"POST " + onPost + "/report", signedIn, (*visit).report},
	{"POST " + onPost + "/like", signedIn, (*visit).like},
	{"POST " + onPost + "/status", signedIn, (*visit).move},
	{"POST " + onPost + "/comments", signedIn, (*visit).comment},
	{"GET " + onComment + "/reply", anyone, asks("reply")},
	{"GET " + onComment + "/edit", signedIn, asks("edit")},
	{"POST " + onComment + "/edit", signedIn, (*visit).editComment},
	{"GET " + onComment + "/delete", signedIn, asks("delete")},
	{"POST " + onComment + "/delete", signedIn, (*visit).deleteComment},
	{"GET " + onComment + "/report", signedIn, asks("report")},
	{"POST " + onComment + "/report", signedIn, (*visit).report},
	{"POST " + onComment + "/like", signedIn, (*visit).like},
	{"POST " + onComment + "/pin", moderators, (*visit).pin},
	{"POST " + onComment + "/status", moderators, (*visit).move},

	{"GET /setup", anyone, (*visit).setupForm},
	{"POST /setup", anyone, (*visit).setUp},
	{"GET /sign-up", anyone, (*visit).signUpForm},
	{"POST /sign-up", anyone, (*visit).signUp},
	{"GET /sign-in", anyone, (*visit).signInForm},
	{"POST /sign-in", anyone, (*visit).signIn},
	{"POST /guest", anyone, (*visit).becomeGuest},
	{"GET /oidc/start", anyone, (*visit).startOIDC},
	{"GET /oidc/callback", anyone, (*visit).finishOIDC},
	{"POST /sign-out", signedIn, (*visit).signOut},
	{"GET /connect", signedIn, (*visit).connectForm},
	{"POST /connect", signedIn, (*visit).connect},
	{"GET /account", signedIn, (*visit).account},
	{"POST /account/password", signedIn, (*visit).changePassword},
	{"POST /account/sign-ins/{id}/end", signedIn, (*visit).endSignIn},

	{"GET /console", moderators, (*visit).queue},
	{"POST /console", moderators, (*visit).decide},
	{"GET /console" + onPost, moderators, (*visit).history},
	{"GET /console" + onComment, moderators, (*visit).history},
	{"GET /console/log", moderators, (*visit).actions},
	{"GET /console/activity", moderators, (*visit).activity},
	{"GET /console/users", moderators, (*visit).users},
	{"GET /console/users/{id}", moderators, (*visit).dossier},
	{"POST /console/users/{id}/role", admins, (*visit).setRole},
	{"GET /console/bans", moderators, (*visit).bans},
	{"POST /console/bans", moderators, (*visit).ban},
	{"POST /console/bans/{id}/lift", moderators, (*visit).liftBan},
	{"GET /console/words", admins, (*visit).wordLists},
	{"POST /console/words", admins, (*visit).saveWordList},
	{"POST /console/words/try", admins, (*visit).wordLists},
	{"GET /console/words/list/{name}", admins, (*visit).wordLists},
	{"POST /console/words/list/{name}/delete", admins, (*visit).deleteWordList},
	{"GET /console/boards", admins, (*visit).boards},
	{"POST /console/boards", admins, (*visit).saveBoard},
	{"GET /console/boards/{board}", admins, (*visit).board},
	{"GET /console/keys", admins, (*visit).keys},
	{"POST /console/keys", admins, (*visit).issueKey},
	{"POST /console/keys/{id}/revoke", admins, (*visit).revokeKey},
}

// Mount adds the pages to mux, and returns their patterns.
func Mount(mux *http.ServeMux, services Services) (patterns []string) {
	s := &site{Services: services, assets: loadAssets(), forgery: http.NewCrossOriginProtection(), secure: strings.HasPrefix(services.PublicURL, "https:")}
	s.languages, s.policy = s.loadLanguages(), s.contentPolicy("")
	if s.PublicURL != "" { // a proxy may hide the host that the browser asked for
		_ = s.forgery.AddTrustedOrigin(s.PublicURL) // it is known to be an origin
	}
	add := func(pattern string, handler http.HandlerFunc) {
		mux.HandleFunc(pattern, handler)
		patterns = append(patterns, pattern)
	}
	for _, r := range routes {
		add(r.pattern, s.handler(r))
	}
	add("GET /static/{name}", s.serveAsset)
	add("GET /embed.js", s.serveAsset)
	mux.HandleFunc("/", s.handler(route{serve: func(*visit) error { return errNoPage }}))
	return patterns
}

// contentPolicy lets forms lead to one other origin, if that is given.
func (s *site) contentPolicy(formTarget string) []string {
	images := map[bool]string{true: " https: http:"}[s.RemoteImages]
	return []string{"default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self'" + images +
		"; base-uri 'none'; frame-ancestors 'none'; form-action " + strings.TrimSpace("'self' "+formTarget)}
}

// address is where the visitor reaches the site. Nothing that is cached may use it, since it can come from the request.
func (v *visit) address() string { return cmp.Or(v.PublicURL, "http://"+v.r.Host) }
