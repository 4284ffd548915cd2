package store

import (
	"cmp"
	"database/sql"
	"maps"
	"slices"

	"github.com/storey/storey/internal/forum"
)

// place says which table holds a post's comments. The places are stored.
type place int64

const (
	hot place = iota
	cold
	// warming is cold, with every change copied to the hot table, so that a busy post can move back.
	warming
)

const commentRow = `post_id:id listing:int path:bytes | id:id parent_id:id author_id:id floor:int status mark like_count:int score:int reply_count:int
	revision:int created_at:time edited_at:time guard:bytes origin:bytes body body_html`

var (
	hotComments  = table("comment", "comments", commentRow)
	coldComments = table("comment", "cold_comments", commentRow)
)

// tables is the one choice of the table that holds a post's comments. Whatever the other has of them counts for nothing.
func (p place) tables() (holder, other *Table) {
	if p == hot {
		return hotComments, coldComments
	}
	return coldComments, hotComments
}

// index is one that both tables have, by the end of its name.
type index string

const (
	anyIndex index = ""
	byID     index = "id"
	inOrder  index = "_order"
	byLikes  index = "_top"
	byHolds  index = "_held"
	byGuard  index = "_guard"
	byOrigin index = "_origin"
)

// from is what follows FROM in a query on comments that must use an index.
func (d *dialect) from(t *Table, by index) string {
	switch by {
	case anyIndex:
		return t.name
	case byID:
		return t.name + " " + d.byKey
	default:
		return t.name + " " + d.using(t.name+string(by))
	}
}

func (snap *Snapshot) from(by index) string {
	holder, _ := snap.row.place.tables()
	return snap.db.from(holder, by)
}

func (tx *PostTx) from(by index) string {
	holder, _ := cmp.Or(tx.post, &postRow{}).place.tables()
	return tx.db.from(holder, by)
}

// commentsAnywhere reads comments by (post, id) with no snapshot. Each row comes with its post's place, which says
// whether it counts. The hot table is asked twice because a post may move back between the other two queries.
func commentsAnywhere(db *session, keys [][]any) (map[forum.ID]*Rendered, error) {
	found := map[forum.ID]*Rendered{}
	for _, t := range []*Table{hotComments, coldComments, hotComments} {
		_, err := lookUp(db, func(rows *sql.Rows, _ *struct{}) error {
			var c Rendered
			var at sql.NullInt64
			err := scanRendered(rows, &c, (*int64)(&c.PostID), &at)
			if holder, _ := place(at.Int64).tables(); holder == t {
				found[c.ID] = &c
			}
			return err
		}, `SELECT `+renderedColumns+`, post_id, (SELECT place FROM posts WHERE posts.id = `+t.name+`.post_id) FROM `+t.name, `post_id, id`, keys)
		if err != nil {
			return nil, err
		}
		keys = slices.DeleteFunc(keys, func(key []any) bool { return found[key[1].(forum.ID)] != nil })
	}
	return found, nil
}

// mirrorComments copies those that the transaction has touched to the hot table.
func (tx *PostTx) mirrorComments() error {
	ids := slices.Collect(maps.Keys(tx.comments))
	rows, err := listIn(tx.db, coldComments.scan, ids, coldComments.selectAll()+` `+tx.db.byKey+` WHERE post_id = ? AND id IN`, tx.id)
	if err == nil {
		err = deleteComments(tx.db, hotComments, tx.id, ids)
	}
	if err != nil {
		return err
	}
	return hotComments.add(tx.db, rows)
}

func deleteComments(db *session, t *Table, post forum.ID, ids []forum.ID) error {
	if db.oneWriter { // a DELETE takes no hint on MySQL, and needs none
		return execIn(db, ids, `DELETE FROM `+db.from(t, byID)+` WHERE post_id = ? AND id IN`, post)
	}
	return execIn(db, ids, `DELETE FROM `+t.name+` WHERE post_id = ? AND id IN`, post)
}
