//go:build servers

package cluster

import (
	"path/filepath"
	"testing"

	. "github.com/storey/storey/test/harness"
)

func TestASiteMovesFromSQLiteToMySQLToVitess(t *testing.T) {
	db := NewDatabaseOn(t, "")
	site := db.Serve()
	ann := site.Populate()
	db.Settle()
	want := site.Portrait(ann)
	for _, name := range []string{"PRIMARY", "VITESS"} {
		site.Stop()
		file, next := filepath.Join(t.TempDir(), "site.zip"), NewDatabaseOn(t, server(t, name))
		Run(t, 0, db.Command("export", file)...)
		Run(t, 0, next.Command("import", file)...)
		Run(t, 0, next.Command("archive", "--archive-idle-days=0")...)
		db, site = next, next.Serve()
		Equal(t, "answers", site.Portrait(ann), want)
	}
}
