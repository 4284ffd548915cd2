package web

import (
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/storey/storey/internal/forum"
)

func (v *visit) download() error {
	send, err := v.Privacy.Download(v.ctx, v.actor)
	if err == nil {
		send(v.w)
	}
	return err
}

var errUnconfirmed = forum.Refuse(forum.Invalid, "unconfirmed", "tick the box to say that you mean it")

func (v *visit) eraseSelf() error {
	if !v.form.Has("sure") {
		return errUnconfirmed
	}
	_, err := v.Privacy.EraseSelf(v.ctx, v.actor, v.form.Get("password"))
	if err == nil {
		v.setCookie(signInCookie, "", -time.Second)
	}
	return v.goTo("/", err)
}

func (v *visit) eraseUser() error {
	if !v.form.Has("sure") {
		return errUnconfirmed
	}
	_, err := v.Privacy.Erase(v.ctx, v.actor, v.id)
	return v.saved("/console/users/"+v.id.String(), "erased", err)
}

func (v *visit) rekey() error {
	return v.saved("/console"+postPath(v.postID), "saved", v.Threads.Rekey(v.ctx, v.actor, v.postID, forum.Page{URL: v.form.Get("url"), Key: v.form.Get("key")}))
}

var postInLink = regexp.MustCompile(`^.*/p/(\w+).*$`)

func (v *visit) merge() error {
	v.form.Set("into", postInLink.ReplaceAllString(strings.TrimSpace(v.form.Get("into")), "$1"))
	into, err := v.formID("into")
	if err == nil {
		_, err = v.Threads.Merge(v.ctx, v.actor, v.postID, into)
	}
	return v.goTo(postPath(into), err)
}

// forward sends a reader of a merged post to where it is now.
func (v *visit) forward() error {
	post, comment, err := v.Discussion.Forward(v.ctx, v.postID, v.commentID)
	if err == nil {
		now := strings.NewReplacer(v.postID.String(), post.String(), v.commentID.String(), comment.String())
		http.Redirect(v.w, v.r, now.Replace(v.r.URL.Path), http.StatusMovedPermanently)
	}
	return err
}
