package discussion

import (
	"context"

	"github.com/storey/storey/internal/forum"
	"github.com/storey/storey/internal/store"
)

// Thread is a top-level comment with the start of what is under it.
type Thread struct {
	Comment
	Replies       []Comment `json:"replies" doc:"Its first three descendants, in reading order"`
	RepliesCursor string    `json:"replies_cursor,omitempty" doc:"Continues the replies route after these; absent when there are no more"`
}

// CommentPage is a page of a post's top-level comments.
type CommentPage struct {
	List[Thread]
	CommentCount int64 `json:"comment_count" doc:"The post's published comments, in the same snapshot as the page"`
}

// Permalink is a comment with its place in the tree.
type Permalink struct {
	Comment
	Ancestors []Comment `json:"ancestors" doc:"Root first"`
}

func repliesList(of forum.ID) string { return "replies " + of.String() }

// Comments returns a page of top-level comments and the post's version.
func (s *Service) Comments(ctx context.Context, viewer forum.Actor, post forum.ID, sort forum.CommentSort, paging Paging) (page CommentPage, version int64, err error) {
	list := string(sort) + " " + post.String()
	after, err := forum.ParseCursor(list, paging.Cursor)
	if err != nil {
		return page, 0, err
	}
	version, err = s.show(ctx, s.store.ReadPostAnywhere, viewer, post, func(snap *store.Snapshot, named authors) error {
		rows, err := snap.TopLevel(sort, after, paging.Limit+1)
		if err != nil {
			return err
		}
		rows, page.NextCursor = forum.Cut(rows, paging.Limit, list, func(c store.Rendered) forum.Cursor {
			if sort == forum.Top {
				return forum.Cursor{Rank: c.LikeCount, Path: c.Path}
			}
			return forum.Cursor{Path: c.Path}
		})
		page.CommentCount = snap.Post().CommentCount
		page.Items, err = threads(snap, named, rows)
		return err
	})
	return page, version, err
}

func threads(snap *store.Snapshot, named authors, roots []store.Rendered) ([]Thread, error) {
	var withReplies []forum.Path
	for _, root := range roots {
		if root.ReplyCount > 0 {
			withReplies = append(withReplies, root.Path)
		}
	}
	replies, err := snap.FirstReplies(withReplies, forum.PreviewReplies)
	under := map[forum.Path][]store.Rendered{}
	for _, reply := range replies {
		under[reply.Path.Root()] = append(under[reply.Path.Root()], reply)
	}
	shown := make([]Thread, len(roots))
	for i := range roots {
		root := &roots[i]
		preview, unseen := under[root.Path], root.ReplyCount
		for _, reply := range preview {
			if reply.Status == forum.Published {
				unseen--
			}
		}
		shown[i] = Thread{Comment: named.public(root), Replies: named.allPublic(preview)}
		if unseen > 0 && len(preview) == forum.PreviewReplies {
			shown[i].RepliesCursor = forum.Cursor{Path: preview[len(preview)-1].Path}.Encode(repliesList(root.ID))
		}
	}
	return shown, err
}

// listed returns a comment that the public can reach.
func listed(snap *store.Snapshot, id forum.ID) (*store.Rendered, error) {
	c, err := snap.Comment(id)
	if err == nil && c.Listing() == forum.Unlisted {
		return nil, forum.ErrNoComment
	}
	return c, err
}

// Replies returns a page of a comment's descendants in reading order, and the post's version.
func (s *Service) Replies(ctx context.Context, viewer forum.Actor, post, comment forum.ID, paging Paging) (page List[Comment], version int64, err error) {
	list := repliesList(comment)
	after, err := forum.ParseCursor(list, paging.Cursor)
	if err != nil {
		return page, 0, err
	}
	version, err = s.show(ctx, s.store.ReadPostAnywhere, viewer, post, func(snap *store.Snapshot, named authors) error {
		root, err := snap.Comment(comment)
		if err != nil {
			return err
		}
		// A walk that has begun ends with an empty page when its whole subtree goes.
		if root.Listing() == forum.Unlisted && after.IsZero() {
			return forum.ErrNoComment
		}
		rows, err := snap.Replies(root.Path, after, paging.Limit+1)
		rows, page.NextCursor = forum.Cut(rows, paging.Limit, list, func(c store.Rendered) forum.Cursor { return forum.Cursor{Path: c.Path} })
		page.Items = named.allPublic(rows)
		return err
	})
	return page, version, err
}

// Permalink returns a comment with its ancestors, and the post's version.
func (s *Service) Permalink(ctx context.Context, viewer forum.Actor, post, comment forum.ID) (link Permalink, version int64, err error) {
	version, err = s.show(ctx, s.store.ReadPostAnywhere, viewer, post, func(snap *store.Snapshot, named authors) error {
		c, err := listed(snap, comment)
		if err != nil {
			return err
		}
		ancestors, err := snap.Comments(c.Path.Ancestors()...)
		link = Permalink{Comment: named.public(c), Ancestors: named.allPublic(ancestors)}
		return err
	})
	return link, version, err
}
