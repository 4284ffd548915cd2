//go:build unix

// Package binary tests the built program as an operator runs it.
package binary

import (
	"os"
	"testing"

	"github.com/storey/storey/test/harness"
)

func TestMain(m *testing.M) { os.Exit(harness.WithProgram(m.Run)) }
