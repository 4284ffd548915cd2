package store

import (
	"cmp"
	"context"
	"database/sql"
	"slices"

	"github.com/storey/storey/internal/forum"
)

// Retire takes a post out of use in favour of another. Doing it again changes nothing.
func (tx *PostTx) Retire(into, admin forum.ID) error {
	if tx.post.MergedInto != 0 {
		return nil
	}
	err := tx.movePost(forum.PostMoved, forum.Move{To: forum.Deleted, By: forum.Moderator | forum.Admin, Operator: admin, Reason: "merged into post " + into.String()}, tx.now)
	if err == nil {
		tx.post.MergedInto = into
	}
	return err
}

// Readdress sets the address of the post's page.
func (tx *PostTx) Readdress(url string) error {
	if tx.post.URL == url {
		return nil
	}
	tx.post.URL, tx.retracts = url, true
	tx.changes++
	return tx.db.exec(`UPDATE posts SET url = ? WHERE id = ?`, url, tx.id)
}

// CommentIDs returns those of all the post's comments in order of floor, which puts parents first.
func (snap *Snapshot) CommentIDs() ([]forum.ID, error) {
	var all [][2]int64
	err := snap.EachItem(func(item *Item) {
		if !item.IsPost() {
			all = append(all, [2]int64{item.Floor, int64(item.ID)})
		}
	})
	slices.SortFunc(all, func(a, b [2]int64) int { return cmp.Compare(a[0], b[0]) })
	ids := make([]forum.ID, len(all))
	for i := range all {
		ids[i] = forum.ID(all[i][1])
	}
	return ids, err
}

// Parcel is some of a post's comments with all that hangs on them, on their way to another post.
type Parcel struct {
	from     forum.ID
	seq      int64
	comments []heldComment
	rows     map[*Table][]Row // whose second column is a comment's id
}

// Pack reads a Parcel.
func (snap *Snapshot) Pack(ids []forum.ID) (*Parcel, error) {
	p := &Parcel{from: snap.row.ID, seq: snap.row.lastEvent, rows: map[*Table][]Row{}}
	var err error
	p.comments, err = listIn(snap.db, func(rows *sql.Rows, c *heldComment) error {
		c.text = &forum.Text{}
		return scanHeldWith(rows, c, &c.text.Source, &c.text.HTML)
	}, ids, `SELECT `+commentColumns+`, body, body_html FROM `+snap.from(byID)+` WHERE post_id = ? AND id IN`, p.from)
	slices.SortFunc(p.comments, func(a, b heldComment) int { return cmp.Compare(a.Floor, b.Floor) })
	for _, t := range []*Table{moveTable, likeTable, reportTable, mentionTable} {
		some := *t
		some.only = t.names[1] + ` IN (` + marks(len(ids)) + `)`
		some.onlyArgs = anyOf(ids)
		if err == nil {
			err = some.each(snap.db, p.from, func(_ *Table, row Row) error {
				p.rows[t] = append(p.rows[t], row)
				return nil
			})
		}
	}
	return p, err
}

func mergedIDs(db *session, post forum.ID, old []forum.ID) (map[forum.ID]forum.ID, error) {
	ids := map[forum.ID]forum.ID{}
	_, err := listIn(db, scanInto(ids), old, `SELECT old_id, id FROM merged_comments WHERE post_id = ? AND old_id IN`, post)
	return ids, err
}

// MergedID returns the id that a comment got when it was merged into the post, or zero.
func (snap *Snapshot) MergedID(old forum.ID) (forum.ID, error) {
	ids, err := mergedIDs(snap.db, snap.row.ID, []forum.ID{old})
	return ids[old], err
}

// Unpack appends those of a parcel's comments that the post lacks, under new ids, and returns how many.
// One that was imported into both posts is the same comment, and only gives its replies a parent.
func (tx *PostTx) Unpack(p *Parcel) (int, error) {
	var old []forum.ID
	var origins []forum.Digest
	for _, c := range p.comments {
		if old = append(old, c.ID, c.ParentID); !c.Origin.IsZero() {
			origins = append(origins, c.Origin)
		}
	}
	ids, err := mergedIDs(tx.db, tx.id, old)
	if err != nil {
		return 0, err
	}
	twins, err := tx.Imported(origins)
	copies, mapped := map[forum.ID]*forum.Comment{}, []Row{}
	for i := 0; i < len(p.comments) && err == nil; i++ {
		c := &p.comments[i]
		if ids[c.ID] != 0 {
			continue
		}
		same := twins[c.Origin]
		if same == nil {
			tx.post.lastEvent = max(tx.post.lastEvent, p.seq) // so that the comment's history stays in order
			if same, err = tx.adopt(c, ids[c.ParentID], p.from); err != nil {
				return 0, err
			}
			copies[c.ID] = same
		}
		ids[c.ID], mapped = same.ID, append(mapped, Row{tx.id, c.ID, same.ID})
	}
	for t, rows := range p.rows {
		var moved []Row
		for _, row := range rows {
			if c := copies[forum.ID(row[1].(int64))]; c != nil {
				moved = append(moved, append(Row{tx.id, c.ID}, row[2:]...))
				c.LikeCount += oneIf(t == likeTable)
			}
		}
		err = cmp.Or(err, t.add(tx.db, moved))
	}
	return len(copies), cmp.Or(err, mergedTable.add(tx.db, mapped))
}

func (tx *PostTx) adopt(old *heldComment, parentID, from forum.ID) (c *forum.Comment, err error) {
	draft := forum.Comment{AuthorID: old.AuthorID, Score: old.Score, Revision: old.Revision, CreatedAt: old.CreatedAt, EditedAt: old.EditedAt, Origin: old.Origin}
	var parent *forum.Comment
	if draft.ID, err = tx.store.minter.Next(tx.now); err == nil && parentID != 0 {
		parent, err = tx.Comment(parentID)
	}
	if err == nil {
		parent, err = tx.RoomUnder(parent) // a twin may lie deeper
	}
	if err == nil {
		c, err = tx.AddComment(draft, parent, *old.text, forum.Move{To: old.Status, By: forum.Importer, Reason: "merged from post " + from.String()})
	}
	if err != nil {
		return nil, err
	}
	if c.Mark, tx.log[len(tx.log)-1].From = old.Mark, c.Status; old.Guard.IsZero() {
		return c, nil
	}
	return c, tx.restoreGuard(c)
}

// CurrentPosts is Posts, with each merged post replaced by the one that has its comments now.
func (s *Store) CurrentPosts(ctx context.Context, ids []forum.ID) (map[forum.ID]*forum.Post, error) {
	posts, err := s.Posts(ctx, ids)
	for id, post := range posts {
		if post.MergedInto != 0 && err == nil {
			var later map[forum.ID]*forum.Post
			later, err = s.CurrentPosts(ctx, []forum.ID{post.MergedInto})
			posts[id] = later[post.MergedInto]
		}
	}
	return posts, err
}
