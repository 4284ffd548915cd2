package discussion

import (
	"context"

	"github.com/storey/storey/internal/forum"
	"github.com/storey/storey/internal/markup"
	"github.com/storey/storey/internal/screen"
)

// Preview is a text as it would be shown, and what the word lists say about it.
type Preview struct {
	BodyHTML string `json:"body_html"`
	screen.TextCheck
}

// Preview renders a text and stores nothing.
func (s *Service) Preview(ctx context.Context, actor forum.Actor, body string) (preview Preview, err error) {
	if preview.TextCheck, err = s.screen.CheckText(ctx, actor, body); err != nil {
		return preview, err
	}
	if !actor.SignedIn() && !s.screen.AnyTakesGuests() { // nobody who cannot write learns what the lists hold
		return Preview{}, forum.ErrSignIn
	}
	text, err := markup.Markdown(body, forum.MaxPostLength)
	if err != nil {
		return preview, err
	}
	text, err = s.screen.Masked(text)
	preview.BodyHTML = text.HTML
	return preview, err
}
