package discussion

import (
	"cmp"
	"context"
	"errors"

	"github.com/storey/storey/internal/forum"
	"github.com/storey/storey/internal/markup"
	"github.com/storey/storey/internal/store"
)

// NewPost is a request to create a post.
type NewPost struct {
	Board, Title, Body string
	Draft              bool
	IdempotencyKey     string
}

func checkTitle(title string) (string, error) {
	return forum.OneLine(title), forum.CheckText("title", title, forum.MaxTitleLength)
}

// CreatePost creates a post. For a repeat of an earlier request it returns the first answer, and true.
func (s *Service) CreatePost(ctx context.Context, actor forum.Actor, in NewPost) (shown Post, replayed bool, err error) {
	if !actor.SignedIn() {
		return shown, false, ErrSignIn
	}
	post := forum.Post{AuthorID: actor.ID, Status: forum.Published}
	if in.Draft {
		post.Status = forum.Draft
	}
	if post.Title, err = checkTitle(in.Title); err != nil {
		return shown, false, err
	}
	body, err := markup.Markdown(in.Body, forum.MaxPostLength)
	if err != nil {
		return shown, false, err
	}
	if post.Board, err = forum.BoardSlug(cmp.Or(in.Board, forum.DefaultBoard)); err != nil {
		return shown, false, err
	}
	receipt, err := forum.NewReceipt(actor.ID, in.IdempotencyKey, post.Board, in.Title, in.Body, string(post.Status))
	if err != nil {
		return shown, false, err
	}
	if err := s.OpenBoard(ctx, actor, post.Board); err != nil {
		return shown, false, err
	}
	if post.ID, err = s.reservePostID(ctx, actor.ID, receipt); err != nil {
		return shown, false, err
	}
	post.Excerpt = markup.Excerpt(body.HTML)
	created := false
	err = s.write(ctx, actor, post.ID, store.Needs{}, func(tx *store.PostTx) error {
		existing, err := tx.Post()
		if replayed = err == nil && !created; !errors.Is(err, forum.ErrNoPost) {
			post.CreatedAt = existing.CreatedAt
			return nil
		}
		post.CreatedAt, created = tx.Now(), true
		_, err = tx.CreatePost(post, body, moveBy(actor, actor.ID, post.Status, ""))
		return err
	})
	if err != nil {
		return shown, false, err
	}
	s.listNow(ctx, post.ID)
	if post.Public() {
		post.PublishedAt, post.ActiveAt = post.CreatedAt, post.CreatedAt
	}
	return Post{Summary: authorsWith(actor.User).summary(&post), BodyHTML: body.HTML}, replayed, nil
}

// reservePostID gives every request with one key the same id, so a retry finishes what a crash left.
func (s *Service) reservePostID(ctx context.Context, user forum.ID, receipt forum.Receipt) (forum.ID, error) {
	id, err := s.store.NewID()
	if err != nil || receipt.Key.IsZero() {
		return id, err
	}
	receipt.Result = id
	standing, err := s.store.ReserveReceipt(ctx, user, receipt)
	if err == nil && standing.Payload != receipt.Payload {
		return 0, forum.ErrKeyReused
	}
	return standing.Result, err
}

// PostEdit holds the parts of a post to replace. Nil keeps a part.
type PostEdit struct{ Title, Body *string }

// EditPost changes a post's title or text, for its author or an admin.
func (s *Service) EditPost(ctx context.Context, actor forum.Actor, id forum.ID, edit PostEdit) (Post, error) {
	if edit.Title == nil && edit.Body == nil {
		return Post{}, forum.Refuse(forum.Invalid, "invalid_request", "give a title, a body or both")
	}
	var title, excerpt string
	var body forum.Text
	var err error
	if edit.Title != nil {
		title, err = checkTitle(*edit.Title)
	}
	if edit.Body != nil && err == nil {
		body, err = markup.Markdown(*edit.Body, forum.MaxPostLength)
		excerpt = markup.Excerpt(body.HTML)
	}
	if err != nil {
		return Post{}, err
	}
	return s.changePost(ctx, actor, id, func(tx *store.PostTx, post *forum.Post) error {
		if actor.Toward(post.AuthorID)&(forum.Author|forum.Admin) == 0 {
			return forum.OnlyBy("its author or an admin", "edit a post")
		}
		if post.Status == forum.Locked && !actor.Moderates() {
			return post.CheckOpen()
		}
		old, err := tx.Body()
		if edit.Body == nil {
			body, excerpt = old, post.Excerpt
		}
		if title := cmp.Or(title, post.Title); err == nil && (title != post.Title || body != old) {
			tx.EditPost(actor.ID, title, excerpt, body)
		}
		return err
	})
}

// MovePost changes a post's status.
func (s *Service) MovePost(ctx context.Context, actor forum.Actor, id forum.ID, to forum.Status, reason string) (Post, error) {
	if err := forum.CheckLength("reason", reason, forum.MaxReasonLength); err != nil {
		return Post{}, err
	}
	shown, err := s.changePost(ctx, actor, id, func(tx *store.PostTx, post *forum.Post) error {
		return movePost(tx, moveBy(actor, post.AuthorID, to, reason))
	})
	if err == nil {
		s.listNow(ctx, id)
	}
	return shown, err
}

func movePost(tx *store.PostTx, move forum.Move) error {
	if move.By == 0 {
		return forum.OnlyBy("its author or a moderator", "change a post's status")
	}
	return tx.MovePost(move, tx.Now())
}

// DeletePost deletes a post for good. Doing it again is no error.
func (s *Service) DeletePost(ctx context.Context, actor forum.Actor, id forum.ID) error {
	err := s.write(ctx, actor, id, store.Needs{}, func(tx *store.PostTx) error {
		post, err := tx.Post()
		if err != nil || post.Status == forum.Deleted && actor.Toward(post.AuthorID) != 0 {
			return err
		}
		if !post.VisibleTo(actor) {
			return forum.ErrNoPost
		}
		return movePost(tx, moveBy(actor, post.AuthorID, forum.Deleted, ""))
	})
	if err == nil {
		s.listNow(ctx, id)
	}
	return err
}

// changePost runs change on a post that actor may see, and returns the post as that left it.
func (s *Service) changePost(ctx context.Context, actor forum.Actor, id forum.ID, change func(*store.PostTx, *forum.Post) error) (shown Post, err error) {
	named := authorsWith(actor.User)
	err = s.write(ctx, actor, id, store.Needs{}, func(tx *store.PostTx) error {
		post, err := visiblePost(tx, actor)
		if err != nil {
			return err
		}
		if err := change(tx, post); err != nil {
			return err
		}
		body, err := tx.Body()
		shown = Post{Summary: named.summary(post), BodyHTML: body.HTML}
		return err
	})
	if err != nil {
		return shown, err
	}
	return shown, s.name(ctx, named)
}
