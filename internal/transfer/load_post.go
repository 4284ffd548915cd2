package transfer

import (
	"context"
	"errors"

	"github.com/storey/storey/internal/forum"
	"github.com/storey/storey/internal/markup"
	"github.com/storey/storey/internal/store"
)

var errOtherPost = forum.Refuse(forum.Conflict, "other_post", "its id belongs to another post")

// verdict is what an import does with a record.
type verdict int

const (
	add verdict = iota
	keep
	update
)

func (t *Tally) count(v verdict, status forum.Status) {
	if v == add {
		t.Imported[status]++
		return
	}
	if t.AlreadyHad++; v == update {
		t.Updated++
	}
}

// loadPost returns the id of the thread's post. In a dry run that is zero for a new one.
func (l *loader) loadPost(ctx context.Context, t *thread) (forum.ID, error) {
	b, err := l.prepare(ctx, []entry{t.post})
	if err != nil {
		return 0, err
	}
	defer l.inFlight.Release(b.weight)
	it, write := &b.items[0], l.writePost
	if l.DryRun {
		write = l.previewPost
	}
	id, v, err := write(ctx, it)
	if errors.Is(err, errOtherPost) {
		l.tell(1+len(t.comments), func(r *Report) {
			r.skipThread(t, errOtherPost.Message)
			r.note(noteOtherPost, it.Where)
		})
	} else if err == nil {
		l.tell(1, func(r *Report) { r.Posts.count(v, it.Status) })
	}
	return id, err
}

func (l *loader) previewPost(ctx context.Context, it *item) (forum.ID, verdict, error) {
	ids, err := l.store.LookUpNames(ctx, []forum.Digest{it.Origin})
	if err != nil {
		return 0, add, err
	}
	v := add
	err = l.store.ReadPost(ctx, ids[it.Origin], func(snap *store.Snapshot) (err error) {
		v, err = judgePost(snap, snap.Post(), it)
		return err
	})
	if errors.Is(err, forum.ErrNoPost) {
		return 0, add, nil
	}
	return ids[it.Origin], v, err
}

func (l *loader) writePost(ctx context.Context, it *item) (id forum.ID, v verdict, err error) {
	ids, err := l.store.ReserveNames(ctx, it.Origin)
	if err != nil {
		return 0, add, err
	}
	post := forum.Post{
		Board: l.Board, AuthorID: it.author, Title: it.Title, Excerpt: markup.Excerpt(it.text.HTML), URL: it.URL, CreatedAt: it.CreatedAt,
	}
	err = l.store.WritePost(ctx, ids[it.Origin], store.Needs{}, func(tx *store.PostTx) error {
		existing, err := tx.Post()
		if v = add; errors.Is(err, forum.ErrNoPost) {
			_, err = tx.CreatePost(post, it.text, importMove(it.Status))
			return err
		}
		if v, err = judgePost(tx, existing, it); v != update {
			return err
		}
		if existing.PublishedAt == 0 && existing.EditedAt == 0 { // never publish a draft's old text
			tx.RefreshPost(post, it.text)
		}
		return tx.MovePost(importMove(it.Status), it.CreatedAt)
	})
	return ids[it.Origin], v, err
}

func judgePost(have stored, existing *forum.Post, it *item) (verdict, error) {
	// Two sites that were both exported from "localhost" share ids. Their comments must not be mixed.
	incoming := forum.Post{Status: it.Status}
	if incoming.Public() && existing.PublishedAt != 0 && existing.EditedAt == 0 &&
		existing.Title != it.Title && existing.PublishedAt != it.CreatedAt && existing.CreatedAt != it.CreatedAt {
		return keep, errOtherPost
	}
	if moved, err := movedOn(have, forum.PostMoves, existing.ID, existing.Status, it.Status); err != nil || !moved {
		return keep, err
	}
	return update, nil
}
