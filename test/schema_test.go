package test

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	. "github.com/storey/storey/test/harness"
)

var (
	createTable = regexp.MustCompile(`(?s)CREATE TABLE (?:IF NOT EXISTS )?(\w+) \((.*?)\n\)`)
	column      = regexp.MustCompile(`(?m)^  ([a-z_]+) `)
	uniqueKey   = regexp.MustCompile(`(?:PRIMARY KEY|UNIQUE KEY \w+) \((\w+)`)
)

// tables returns the definition of each table that a dialect's migrations create.
func tables(t *testing.T, dialect string) map[string]string {
	files, err := filepath.Glob("../internal/store/migrations/" + dialect + "/*.sql")
	Check(t, err)
	definitions := map[string]string{}
	for _, file := range files {
		text, err := os.ReadFile(file)
		Check(t, err)
		for _, match := range createTable.FindAllStringSubmatch(string(text), -1) {
			definitions[match[1]] = match[2]
		}
	}
	return definitions
}

func groups(pattern *regexp.Regexp, text string) []string {
	return Each(pattern.FindAllStringSubmatch(text, -1), func(match []string) string { return match[1] })
}

func TestEveryTableIsInTheVSchemaUnderTheKeyThatLeadsItsUniqueKeys(t *testing.T) {
	var vschema struct {
		Tables map[string]struct {
			Vindexes []struct{ Column string } `json:"column_vindexes"`
		}
	}
	text, err := os.ReadFile("../deploy/vitess/vschema.json")
	Check(t, err)
	Check(t, json.Unmarshal(text, &vschema))
	mysql := tables(t, "mysql")
	Equal(t, "tables", slices.Sorted(maps.Keys(vschema.Tables)), slices.Sorted(slices.Values(append(slices.Collect(maps.Keys(mysql)), "goose_db_version"))))
	for name, definition := range mysql {
		Equal(t, "what leads the unique keys of "+name, slices.Compact(groups(uniqueKey, definition)), []string{vschema.Tables[name].Vindexes[0].Column})
	}
}

func TestBothDialectsHaveTheSameColumns(t *testing.T) {
	columns := func(dialect string) map[string][]string {
		all := map[string][]string{}
		for name, definition := range tables(t, dialect) {
			all[name] = groups(column, definition)
		}
		return all
	}
	Equal(t, "a table", columns("mysql")["likes"], []string{"post_id", "target_id", "user_id", "created_at"})
	sqlite := columns("sqlite")
	sqlite["search_entries"] = append(sqlite["search_entries"], "tokens") // which FTS5 keeps in a table of its own
	Equal(t, "columns", columns("mysql"), sqlite)
}
