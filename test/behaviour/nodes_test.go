package behaviour

import (
	"errors"
	"testing"
	"time"

	"github.com/storey/storey/internal/forum"
	. "github.com/storey/storey/test/harness"
)

func TestEachRoleServesItsOwnRoutes(t *testing.T) {
	t.Parallel()
	db := NewDatabase(t)
	nodes := map[string]*Site{}
	for _, role := range []string{"posts", "comments", "other"} {
		nodes[role] = db.Serve("--roles", role)
	}
	post := nodes["posts"].User("ann").Post("p")
	comment := nodes["comments"].User("ann").Comment(post, "c")
	for route, owner := range map[string]string{
		"GET /posts": "posts", "PUT " + post.Path() + "/like": "posts",
		"PUT " + comment.Path() + "/like": "comments", "GET " + post.Path() + "/viewer": "comments",
		"GET /me/posts": "other", "GET /boards": "other",
	} {
		for role, node := range nodes {
			if answer := node.User("ann").Do(route, nil); role == owner {
				answer.Want(200)
			} else {
				answer.Refused(421, "role_not_served")
			}
		}
	}
	for _, node := range nodes {
		node.Stop()
	}
	Equal(t, "events waiting, with no worker so far", db.Number("SELECT COUNT(*) FROM outbox"), 4)
	worker := db.Serve("--roles", "workers")
	worker.Anonymous().Do("GET //readyz", nil).Want(200)
	Eventually(t, "the worker has delivered them", func() bool { return db.Number("SELECT COUNT(*) FROM outbox") == 0 })
}

func TestAPeriodicJobGoesToOneNode(t *testing.T) {
	t.Parallel()
	db := NewDatabase(t)
	winners := make(chan int64, 6)
	Together(cap(winners), func(i int) {
		won, err := db.Open().Store.ClaimJob(t.Context(), "job", int64(i+1), forum.Now().Add(time.Hour))
		if Check(t, err); won {
			winners <- int64(i + 1)
		}
	})
	Equal(t, "winners", len(winners), 1)

	node := db.Open().Store
	db.Exec("UPDATE jobs SET due_at = 1 WHERE site = 1") // its node died
	won, err := node.ClaimJob(t.Context(), "job", 99, forum.Now().Add(time.Hour))
	Check(t, err)
	held, err := node.PostponeJob(t.Context(), "job", <-winners, forum.Now())
	Check(t, err)
	Equal(t, "taken over, and no longer held by the first", []bool{won, held}, []bool{true, false})
}

func TestANodeThatLosesItsLeaseStopsMintingUntilItHasAnother(t *testing.T) {
	t.Parallel()
	db := NewDatabase(t)
	cutOff, other := db.Open().Store, db.Open().Store
	lease, err := cutOff.LeaseNode(t.Context(), 300*time.Millisecond)
	Check(t, err)
	var last forum.ID
	Eventually(t, "the lease runs out", func() bool {
		id, err := cutOff.NewID()
		last = max(last, id)
		return errors.Is(err, forum.ErrNoLease)
	})
	_, err = other.LeaseNode(t.Context(), time.Hour)
	Check(t, err)
	Equal(t, "numbers in use, as the other took over the first", db.Number("SELECT COUNT(*) FROM node_leases"), 1)
	if id, err := other.NewID(); err != nil || id <= last {
		t.Fatalf("the new holder minted %d after %d: %v", id, last, err)
	}
	Eventually(t, "it mints again", func() bool {
		Check(t, lease.Renew(t.Context()))
		_, err := cutOff.NewID()
		return err == nil
	})
	Equal(t, "numbers in use", db.Number("SELECT COUNT(*) FROM node_leases"), 2)
}
