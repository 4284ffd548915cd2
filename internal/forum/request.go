package forum

import (
	"context"
	"strings"
)

type requestKey struct{}

// WithRequest gives a context the id of the request that it works for.
func WithRequest(ctx context.Context, id string) context.Context {
	return context.WithValue(ctx, requestKey{}, id)
}

// RequestOf returns that id, or nothing.
func RequestOf(ctx context.Context) string {
	id, _ := ctx.Value(requestKey{}).(string)
	return id
}

// The gate, the API and the pages must agree on these.
const (
	RequestIDHeader = "X-Request-Id"
	SignInCookie    = "storey_sign_in"
)

// BearerToken returns the token in an Authorization header, and whether it has that form.
func BearerToken(authorization string) (string, bool) {
	scheme, token, _ := strings.Cut(authorization, " ")
	return strings.TrimSpace(token), strings.EqualFold(scheme, "Bearer")
}
