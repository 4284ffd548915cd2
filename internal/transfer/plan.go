package transfer

import (
	"cmp"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/storey/storey/internal/forum"
)

// Plan is an input that has been read whole and found sound.
type Plan struct {
	spool   *spool
	threads []*thread
	seen    map[forum.Digest]*thread
	report  *Report
}

// entry is all that stays in memory of a record.
type entry struct {
	extent
	depth          int32 // set by arrange
	origin, parent forum.Digest
	createdAt      forum.Time
	sequence       int64
}

// thread is a post and its comments. A reader may give them in either order.
type thread struct {
	post     entry
	comments []entry
	// earlier is another copy of the same post, as in a folder of old and new exports.
	earlier *thread
}

// Close deletes the plan's temporary file.
func (p *Plan) Close() error { return p.spool.close() }

// Records returns how many posts and comments Load will go through.
func (p *Plan) Records() int64 {
	count := len(p.threads)
	for _, t := range p.threads {
		count += len(t.comments)
	}
	return int64(count)
}

func (p *Plan) keep(r *record) (entry, error) {
	at, err := p.spool.put(r)
	return entry{extent: at, origin: r.Origin, parent: r.Parent, createdAt: r.CreatedAt, sequence: r.Sequence}, err
}

func (p *Plan) addComment(t *thread, r *record) error {
	if utf8.RuneCountInString(r.Body) > forum.MaxImportedComment {
		p.report.Comments.skip(fmt.Sprintf("longer than %d characters", forum.MaxImportedComment), 1)
		p.report.note(noteTooLong, r.Where)
		return nil
	}
	e, err := p.keep(r)
	t.comments = append(t.comments, e)
	return err
}

// addPost completes a thread.
func (p *Plan) addPost(t *thread, r *record) (err error) {
	if utf8.RuneCountInString(r.Body) > forum.MaxImportedPost {
		p.report.skipThread(t, fmt.Sprintf("longer than %d characters", forum.MaxImportedPost))
		p.report.note(noteTooLong, r.Where)
		return nil
	}
	if r.CreatedAt == 0 {
		r.CreatedAt = forum.Now()
		p.report.note(noteUndatedPost, r.Where)
	}
	t.post, err = p.keep(r)
	t.earlier, p.seen[r.Origin] = p.seen[r.Origin], t
	p.threads = append(p.threads, t)
	return err
}

// dropEarlier drops the comments that earlier copies of the thread hold, and returns how many.
func (t *thread) dropEarlier() int {
	held, before := map[forum.Digest]bool{}, len(t.comments)
	for other := t.earlier; other != nil; other = other.earlier {
		for _, e := range other.comments {
			held[e.origin] = true
		}
	}
	t.comments = slices.DeleteFunc(t.comments, func(e entry) bool { return held[e.origin] })
	return before - len(t.comments)
}

// orphan is the depth of a reply whose parent is not in the input. An earlier import may hold it.
const orphan = -1

// arrange drops repeats and puts the comments in time order, except that a parent always comes
// before its replies. It returns how many it dropped.
func (t *thread) arrange() (repeats int) {
	for i := range t.comments {
		t.comments[i].createdAt = cmp.Or(t.comments[i].createdAt, t.post.createdAt)
	}
	slices.SortFunc(t.comments, func(a, b entry) int {
		return cmp.Or(cmp.Compare(a.createdAt, b.createdAt), cmp.Compare(a.sequence, b.sequence), cmp.Compare(a.offset, b.offset))
	})
	index := make(map[forum.Digest]int32, len(t.comments))
	for i, e := range slices.Backward(t.comments) {
		index[e.origin] = int32(i)
	}
	const waiting, climbing, placed = 0, 1, 2
	state := make([]byte, len(t.comments))
	ordered := make([]entry, 0, len(index))
	for _, e := range t.comments {
		var chain []int32
		for i, found := index[e.origin], true; found && state[i] == waiting; i, found = index[t.comments[i].parent] {
			state[i], chain = climbing, append(chain, i)
		}
		for _, i := range slices.Backward(chain) {
			c := &t.comments[i]
			if parent, found := index[c.parent]; found && state[parent] == placed {
				c.depth = max(t.comments[parent].depth, 0) + 1
			} else if !c.parent.IsZero() { // missing, or its own descendant
				c.depth = orphan
			}
			state[i], ordered = placed, append(ordered, *c)
		}
	}
	repeats, t.comments = len(t.comments)-len(ordered), ordered
	return repeats
}
