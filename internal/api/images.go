package api

import (
	"bytes"
	"context"
	"net/http"

	"github.com/storey/storey/internal/forum"
	"github.com/storey/storey/internal/media"
)

type newAvatar struct {
	Image forum.ID `json:"image_id" doc:"An upload of yours"`
}

func (s *server) imageRoutes() {
	const tag = "Images"
	handle(s, route{
		id: "upload-image", tag: tag, pattern: "POST /images", status: http.StatusCreated, maxBytes: media.MaxRequestBytes,
		summary: "Upload a JPEG, PNG, GIF or WebP image, as the body or as a multipart form's file",
	}, func(ctx context.Context, in *struct {
		ContentType string `header:"Content-Type" hidden:"true"`
		RawBody     []byte
	}) (media.Upload, error) {
		return s.Media.Upload(ctx, actorOf(ctx), media.FileIn(in.ContentType, bytes.NewReader(in.RawBody)))
	})
	handleEmpty(s, route{id: "set-avatar", tag: tag, pattern: "PUT /me/avatar", summary: "Make an upload your picture"},
		func(ctx context.Context, in *struct{ Body newAvatar }) error {
			return s.Media.SetAvatar(ctx, actorOf(ctx), in.Body.Image)
		})
	handleEmpty(s, route{id: "clear-avatar", tag: tag, pattern: "DELETE /users/{user}/avatar", summary: "Remove your picture or, as a moderator, another's"},
		func(ctx context.Context, in *UserParam) error { return s.Media.ClearAvatar(ctx, actorOf(ctx), in.user) })
}
