package transfer

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/storey/storey/internal/forum"
)

// Report accounts for every post and comment of the input.
type Report struct {
	DryRun   bool             `json:"dry_run"`
	Posts    Tally            `json:"posts"`
	Comments Tally            `json:"comments"`
	Notes    map[string]*Note `json:"notes"`
}

// Tally says what became of one kind of record.
type Tally struct {
	Imported   map[forum.Status]int `json:"imported"`
	AlreadyHad int                  `json:"already_had"`
	// Updated counts those of AlreadyHad whose status had moved on in the source.
	Updated int            `json:"updated"`
	Skipped map[string]int `json:"skipped"`
}

// Note is something odd about some records.
type Note struct {
	Count    int      `json:"count"`
	Examples []string `json:"examples"`
}

const maxExamples = 10

const (
	skipRepeated = "repeated in the input"

	noteTooLong     = "too long, so skipped"
	noteUndatedPost = "post without a date, so dated now"
	noteOrphan      = "reply whose parent is missing, so now top-level"
	noteTooDeep     = "reply nested too deeply, so placed at the greatest depth"
	notePageTaken   = "its page has another thread on this board already, which the widget goes on showing"
	noteOtherPost   = "same site and id as an earlier post but another date, text and comments, so kept apart from it"
)

func newReport() *Report {
	tally := func() Tally { return Tally{Imported: map[forum.Status]int{}, Skipped: map[string]int{}} }
	return &Report{Posts: tally(), Comments: tally(), Notes: map[string]*Note{}}
}

func (t *Tally) skip(reason string, count int) {
	if count > 0 {
		t.Skipped[reason] += count
	}
}

func (r *Report) skipThread(t *thread, reason string) {
	r.Posts.skip(reason, 1)
	r.Comments.skip("on a post that was skipped", len(t.comments))
}

func (r *Report) note(what, where string) {
	if r.Notes[what] == nil {
		r.Notes[what] = &Note{}
	}
	note := r.Notes[what]
	if note.Count++; note.Count <= maxExamples {
		note.Examples = append(note.Examples, where)
	}
}

// String lays the report out for a terminal.
func (r *Report) String() string {
	var out strings.Builder
	verb := "imported"
	if r.DryRun {
		verb = "to import"
		out.WriteString("Dry run: nothing was written.\n")
	}
	r.Posts.write(&out, "Posts", verb)
	r.Comments.write(&out, "Comments", verb)
	for _, what := range slices.Sorted(maps.Keys(r.Notes)) {
		note := r.Notes[what]
		fmt.Fprintf(&out, "Note: %s (%d)\n", what, note.Count)
		for _, where := range note.Examples {
			fmt.Fprintf(&out, "  %s\n", forum.OneLine(where))
		}
	}
	return out.String()
}

func (t *Tally) write(out *strings.Builder, kind, verb string) {
	fmt.Fprintf(out, "%s: %d %s, %d already had, %d skipped\n", kind, sum(t.Imported), verb, t.AlreadyHad, sum(t.Skipped))
	for _, status := range slices.Sorted(maps.Keys(t.Imported)) {
		fmt.Fprintf(out, "%8d %s\n", t.Imported[status], status)
	}
	if t.Updated > 0 {
		fmt.Fprintf(out, "%8d already had, with a newer status in the input\n", t.Updated)
	}
	for _, reason := range slices.Sorted(maps.Keys(t.Skipped)) {
		fmt.Fprintf(out, "%8d skipped: %s\n", t.Skipped[reason], reason)
	}
}

func sum[K comparable](counts map[K]int) (total int) {
	for _, count := range counts {
		total += count
	}
	return total
}
