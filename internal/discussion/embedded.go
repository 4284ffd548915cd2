package discussion

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"strings"

	"github.com/storey/storey/internal/forum"
	"github.com/storey/storey/internal/store"
)

// MaxPages is how many pages one request may ask about.
const MaxPages = 100

// PageThread is what stands behind a page of another site.
type PageThread struct {
	forum.Page
	Post         forum.ID     `json:"post_id,omitempty" doc:"Absent until the page has a thread, and while that is not public"`
	Status       forum.Status `json:"status" enum:"published,locked,unavailable" doc:"published while the page takes comments"`
	CommentCount int64        `json:"comment_count"`
}

// Threads answer a list of pages, in its order.
type Threads struct {
	Items  []PageThread `json:"items"`
	Guests bool         `json:"guests" doc:"Guests may comment on this board"`
}

// Threads finds the threads of some pages of a board. origin is that of the browser that asks, if one does.
func (s *Service) Threads(ctx context.Context, board, origin string, pages []forum.Page) (found Threads, err error) {
	if board, err = s.embeddable(board, origin); err != nil {
		return found, err
	}
	if err := forum.CheckCount("pages", len(pages), MaxPages); err != nil {
		return found, err
	}
	names := make([]forum.Digest, len(pages))
	for i, page := range pages {
		if names[i], err = page.Name(board); err != nil {
			return found, err
		}
	}
	reserved, err := s.store.LookUpNames(ctx, names)
	if err != nil {
		return found, err
	}
	var ids []forum.ID
	for _, id := range reserved {
		ids = append(ids, id)
	}
	posts, err := s.store.CurrentPosts(ctx, ids)
	found = Threads{Items: make([]PageThread, len(pages)), Guests: s.screen.TakesGuests(board)}
	for i, page := range pages {
		switch post := posts[reserved[names[i]]]; {
		case post == nil:
			found.Items[i] = PageThread{Page: page, Status: forum.Published}
		case post.Public():
			found.Items[i] = PageThread{Page: page, Post: post.ID, Status: post.Status, CommentCount: post.CommentCount}
		default:
			found.Items[i] = PageThread{Page: page, Status: Placeholder}
		}
	}
	return found, err
}

func (s *Service) embeddable(board, origin string) (slug string, err error) {
	if slug, err = forum.BoardSlug(board); err != nil || origin == "" {
		return slug, err
	}
	return slug, s.screen.CheckOrigin(slug, origin)
}

// PageComment is a request to comment on a page, which may have no thread yet.
type PageComment struct {
	forum.Page
	Board, Origin  string
	Title, Body    string
	IdempotencyKey string
}

// CommentOnPage is AddComment for a page. Its first comment creates its thread in the same transaction.
func (s *Service) CommentOnPage(ctx context.Context, actor forum.Actor, in PageComment) (shown Comment, replayed bool, err error) {
	if in.Board, err = s.embeddable(in.Board, in.Origin); err != nil {
		return shown, false, err
	}
	name, err := in.Name(in.Board)
	if err != nil {
		return shown, false, err
	}
	comment := NewComment{Body: in.Body, IdempotencyKey: in.IdempotencyKey}
	if comment.Post, err = s.store.LookUpName(ctx, name); err != nil {
		return shown, false, err
	}
	if posts, err := s.store.CurrentPosts(ctx, []forum.ID{comment.Post}); err != nil {
		return shown, false, err
	} else if post := posts[comment.Post]; post != nil {
		comment.Post = post.ID
		return s.AddComment(ctx, actor, comment)
	}
	return s.startThread(ctx, actor, in, name, comment)
}

func (s *Service) startThread(ctx context.Context, actor forum.Actor, in PageComment, name forum.Digest, comment NewComment) (shown Comment, replayed bool, err error) {
	in.URL = strings.TrimSpace(in.URL)
	origin, err := forum.OriginOf(in.URL)
	if err != nil {
		return shown, false, forum.Refuse(forum.Invalid, "invalid_page", "a page's first comment needs its whole url")
	}
	t, err := s.submission(actor, comment)
	if err = cmp.Or(s.screen.CheckOrigin(in.Board, origin), forum.CheckLength("url", in.URL, forum.MaxURLLength), err); err != nil {
		return shown, false, err
	}
	t.Board, t.Post = in.Board, name.Owner() // the limits must tell pages apart, though they have no posts yet
	p := passed{receipt: t.Receipt}
	if p.verdict, p.unlessReplay, err = s.review(ctx, actor, comment.Post, t); err != nil {
		return shown, false, err
	}
	var ids map[forum.Digest]forum.ID
	if p.thread, err = s.threadFor(ctx, in, p.verdict.Move); err == nil {
		// Every first commenter gets the same id, and whoever locks it first creates the post.
		ids, err = s.store.ReserveNames(ctx, name)
	}
	if comment.Post = ids[name]; err != nil {
		p.verdict.Settle(err, false, 0)
		return shown, false, err
	}
	if shown, replayed, err = s.addReviewed(ctx, actor, comment, p); err == nil {
		s.listNow(ctx, comment.Post)
	}
	return shown, replayed, err
}

// threadFor describes a page's post. Its author stands for the site, so that no commenter can edit or delete it.
func (s *Service) threadFor(ctx context.Context, in PageComment, first forum.Move) (*forum.Post, error) {
	address, err := url.Parse(in.URL)
	if err != nil {
		return nil, err
	}
	title := in.Title
	if suspect := first.Mark != "" && first.Mark != forum.HeldByPolicy && first.Mark != forum.AwaitsReviewers; suspect || forum.Blank(title) {
		title = address.Host + address.Path
	}
	site := forum.SiteKey(address.Host)
	ids, err := s.store.ReserveNames(ctx, site)
	if err != nil {
		return nil, err
	}
	return &forum.Post{
		Board: in.Board, AuthorID: ids[site], URL: in.URL, Embedded: true,
		Title: s.screen.MaskName(forum.Shorten(forum.OneLine(title), forum.MaxTitleLength)),
	}, s.store.SaveUsers(ctx, forum.User{ID: ids[site], Name: forum.DisplayName(address.Host)})
}

func openThread(tx *store.PostTx, thread *forum.Post) error {
	if _, err := tx.Post(); thread == nil || !errors.Is(err, forum.ErrNoPost) {
		return nil
	}
	post := *thread
	post.CreatedAt = tx.Now()
	_, err := tx.CreatePost(post, forum.Text{}, forum.Move{To: forum.Published, By: forum.Author})
	return err
}
