package account

import (
	"context"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/MicahParks/keyfunc/v3"
	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/time/rate"
)

// publicKeys returns what finds the key of a token that is not signed with the secret, or nil. A key set
// is fetched again until ctx ends: every hour, and when a token names a key that it lacks.
func publicKeys(ctx context.Context, options Options, log *slog.Logger) (jwt.Keyfunc, error) {
	if options.JWKSURL != "" {
		set, err := keyfunc.NewDefaultOverrideCtx(ctx, []string{options.JWKSURL}, keyfunc.Override{
			Client: outsideClient, RefreshUnknownKID: rate.NewLimiter(rate.Every(10*time.Second), 1), RateLimitWaitMax: 5 * time.Second,
			ValidationSkipAll: true, // of a key's thumbprints, which some providers get wrong; signatures are checked all the same
			RefreshErrorHandlerFunc: func(string) func(context.Context, error) {
				return func(ctx context.Context, err error) { log.WarnContext(ctx, "cannot read --jwks-url", "error", err) }
			},
		})
		if err != nil {
			return nil, fmt.Errorf("--jwks-url: %w", err)
		}
		return set.Keyfunc, nil
	}
	if options.JWTPublicKey == "" {
		return nil, nil
	}
	key, err := readPublicKey(options.JWTPublicKey)
	if err != nil {
		return nil, fmt.Errorf("--jwt-public-key: %w", err)
	}
	return func(*jwt.Token) (any, error) { return key, nil }, nil
}

func readPublicKey(path string) (any, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	switch block, _ := pem.Decode(text); {
	case block == nil:
		return nil, errors.New("the file must start with a line -----BEGIN PUBLIC KEY-----, in plain ASCII")
	case block.Type == "PUBLIC KEY":
		return x509.ParsePKIXPublicKey(block.Bytes)
	case block.Type == "RSA PUBLIC KEY":
		return x509.ParsePKCS1PublicKey(block.Bytes)
	default:
		return nil, fmt.Errorf("the file holds a %s, not a PUBLIC KEY", block.Type)
	}
}
