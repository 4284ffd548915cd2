// Package behaviour tests Storey as its users see it: over HTTP, on a real database.
package behaviour

import (
	"flag"
	"os"
	"testing"

	"github.com/storey/storey/test/harness"
)

const withoutWorkers = "--roles=posts,comments,other"

func TestMain(m *testing.M) {
	// Seeded and quick, unless the command line says otherwise.
	for name, value := range map[string]string{"rapid.seed": "20261225", "rapid.checks": "12", "rapid.steps": "70", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(harness.ReusingDatabases(m.Run))
}
