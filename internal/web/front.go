package web

import (
	"context"

	"github.com/storey/storey/internal/cache"
	"github.com/storey/storey/internal/discussion"
	"github.com/storey/storey/internal/forum"
)

const boardsShown = 100

type frontPage struct {
	Boards []discussion.Board
	Titles map[string]string // of the boards, by slug
	Board  discussion.Board  // zero on the whole site's page
	Posts  []discussion.Summary
	Path   string
	Sort   string // empty for newest
	Next   string
}

// front lists the posts of the site or of one board.
func (v *visit) front() error {
	data, sort, paging := frontPage{Path: "/", Titles: map[string]string{}}, forum.NewestPosts, v.paging()
	if v.form.Get("sort") == string(forum.ActivePosts) {
		sort, data.Sort = forum.ActivePosts, string(forum.ActivePosts)
	}
	name := v.r.PathValue("board")
	feed, err := discussion.FeedOf(name)
	if err != nil {
		return errNoPage
	}
	return v.share(cache.Key{Scope: cache.Feeds, View: "front", Subject: feed, Sort: data.Sort, Cursor: paging.Cursor}, func(ctx context.Context) (_ *page, err error) {
		p := &page{Template: "front", Data: &data, Feed: "/feed.atom", Description: v.t("The latest discussions on %s.", v.SiteName)}
		if name != "" {
			if data.Board, err = v.Discussion.Board(ctx, name); err != nil {
				return nil, err
			}
			data.Path = boardPath(data.Board.Slug)
			p.Title, p.Feed, p.Description = data.Board.Title, data.Path+p.Feed, v.t("The latest discussions on %s.", data.Board.Title)
		}
		boards, err := v.Discussion.Boards(ctx, discussion.Paging{Limit: boardsShown})
		if err != nil {
			return nil, err
		}
		for _, board := range boards.Items {
			data.Titles[board.Slug] = board.Title
		}
		posts, err := v.Discussion.Posts(ctx, name, sort, paging)
		if data.Boards, data.Posts = boards.Items, posts.Items; posts.NextCursor != "" {
			data.Next = link(data.Path, "sort", data.Sort, "cursor", posts.NextCursor)
		}
		p.Self = link(data.Path, "sort", data.Sort, "cursor", paging.Cursor)
		p.Canonical = p.Self
		return p, err
	})
}
