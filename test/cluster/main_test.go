//go:build servers

// Package cluster tests several nodes on real MySQL, Valkey and Vitess servers, which test/all starts.
package cluster

import (
	"os"
	"testing"

	. "github.com/storey/storey/test/harness"
)

func TestMain(m *testing.M) { os.Exit(WithProgram(m.Run)) }

// server returns the URL of one of the servers. A missing one is a failure.
func server(t *testing.T, name string) string {
	url := os.Getenv("STOREY_TEST_" + name)
	if url == "" {
		t.Fatalf("STOREY_TEST_%s is not set; run test/all", name)
	}
	return url
}

func onMySQL(t *testing.T) *Database { return NewDatabaseOn(t, server(t, "PRIMARY")) }

func count(c Client, post Post) int {
	return Get[Page[Comment]](c, post.Path()+"/comments").CommentCount
}
