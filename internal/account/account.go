// Package account says who is acting.
package account

import (
	"context"
	"time"

	"github.com/maypok86/otter/v2"

	"github.com/storey/storey/internal/forum"
	"github.com/storey/storey/internal/screen"
	"github.com/storey/storey/internal/store"
)

// Service turns a host product's tokens into users.
type Service struct {
	store  *store.Store
	screen *screen.Screen
	secret []byte
	known  *otter.Cache[forum.Digest, forum.User]
}

// New returns a Service that trusts tokens signed with secret.
func New(db *store.Store, checks *screen.Screen, secret string) *Service {
	return &Service{store: db, screen: checks, secret: []byte(secret), known: otter.Must(&otter.Options[forum.Digest, forum.User]{
		MaximumSize:      100_000,
		ExpiryCalculator: otter.ExpiryWriting[forum.Digest, forum.User](time.Minute),
	})}
}

// Close stops the cache's upkeep.
func (s *Service) Close() { s.known.StopAllGoroutines() }

// Authenticate returns the user that a token stands for. The account appears on first use and takes
// the name of the latest token that has one.
func (s *Service) Authenticate(ctx context.Context, token string, from forum.Client) (forum.Actor, error) {
	who, err := verify(s.secret, token)
	if err != nil {
		return forum.Actor{}, err
	}
	if !forum.Blank(who.Name) {
		who.Name = s.screen.MaskName(forum.DisplayName(who.Name))
	}
	key := forum.DigestOf("jwt", who.Subject)
	user, found := s.known.GetIfPresent(key)
	if !found || !forum.Blank(who.Name) && user.Name != forum.DisplayName(who.Name) {
		if user, err = s.enrol(ctx, key, who.Name); err != nil {
			return forum.Actor{}, err
		}
		s.known.Set(key, user)
	}
	return s.screen.Restrict(forum.Actor{User: user, Role: who.Role, Client: from}), nil
}

func (s *Service) enrol(ctx context.Context, key forum.Digest, name string) (forum.User, error) {
	ids, err := s.store.ReserveNames(ctx, key)
	if err != nil {
		return forum.User{}, err
	}
	user := forum.User{ID: ids[key], Name: forum.DisplayName(name)}
	if forum.Blank(name) {
		stored, err := s.store.Users(ctx, []forum.ID{user.ID})
		if existing, found := stored[user.ID]; err != nil || found {
			return existing, err
		}
	}
	return user, s.store.SaveUsers(ctx, user)
}
