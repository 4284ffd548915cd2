package web

import (
	"errors"

	"github.com/storey/storey/internal/discussion"
	"github.com/storey/storey/internal/forum"
)

type accountPage struct {
	Shelf       forum.Status
	Posts       []discussion.Summary
	Next        string
	SignIns     []forum.SignIn
	HasPassword bool
}

func (v *visit) account() error {
	d := accountPage{Shelf: forum.Status(v.form.Get("status"))}
	if d.Shelf != forum.Draft && d.Shelf != forum.PendingReview && d.Shelf != forum.Hidden {
		d.Shelf = forum.Published
	}
	posts, err := v.Discussion.OwnPosts(v.ctx, v.actor, d.Shelf, v.paging())
	d.Posts, d.Next = posts.Items, v.nextPage(posts.NextCursor)
	var noSignIns, noPassword error
	d.SignIns, noSignIns = v.Accounts.SignIns(v.ctx, v.actor)
	d.HasPassword, noPassword = v.Accounts.HasPassword(v.ctx, v.actor)
	return v.show(&page{Template: "account", Title: v.actor.Name, Data: d}, errors.Join(err, noSignIns, noPassword))
}

// nextPage is this private page at another cursor, or nothing without one.
func (v *visit) nextPage(cursor string) string {
	if cursor == "" {
		return ""
	}
	return link(v.r.URL.RequestURI(), "cursor", cursor, "done", "")
}

func (v *visit) changePassword() error {
	return v.saved("/account", "password", v.Accounts.ChangePassword(v.ctx, v.actor, v.form.Get("old"), v.form.Get("password")))
}

func (v *visit) endSignIn() error {
	return v.goTo("/account", v.Accounts.EndSignIn(v.ctx, v.actor, v.id))
}
