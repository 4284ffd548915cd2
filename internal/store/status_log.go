package store

import (
	"database/sql"

	"github.com/storey/storey/internal/forum"
)

const logColumns = `subject_id, seq, from_status, to_status, operator_id, reason, created_at`

func (tx *PostTx) flushLog() error {
	rows := make([][]any, len(tx.log))
	for i, e := range tx.log {
		rows[i] = []any{tx.id, e.Subject, e.Seq, e.From, e.To, e.Operator.ID, e.Reason, e.CreatedAt}
	}
	return tx.db.insert(`status_log (post_id, `+logColumns+`)`, rows)
}

// History returns the moves of the post or of one of its comments that follow a cursor, oldest first.
func (snap *Snapshot) History(subject forum.ID, after forum.Cursor, limit int) ([]forum.LogEntry, error) {
	return list(snap.db, func(rows *sql.Rows, e *forum.LogEntry) error {
		return rows.Scan(&e.Subject, &e.Seq, &e.From, &e.To, &e.Operator.ID, &e.Reason, &e.CreatedAt)
	}, `SELECT `+logColumns+` FROM status_log WHERE post_id = ? AND subject_id = ? AND seq > ? ORDER BY seq`+limitTo(limit),
		snap.row.ID, subject, after.Rank)
}

// MovedByPerson reports whether a user or moderator has ever moved the post or comment.
func (tx *PostTx) MovedByPerson(subject forum.ID) (bool, error) {
	for _, e := range tx.log {
		if e.Subject == subject && e.Operator.ID != 0 {
			return true, nil
		}
	}
	return movedByPerson(tx.db, tx.id, subject)
}

// MovedByPerson reports whether a user or moderator has ever moved the post or comment.
func (snap *Snapshot) MovedByPerson(subject forum.ID) (bool, error) {
	return movedByPerson(snap.db, snap.row.ID, subject)
}

func movedByPerson(db *session, post, subject forum.ID) (bool, error) {
	_, found, err := one(db, scanInt, `SELECT seq FROM status_log WHERE post_id = ? AND subject_id = ? AND operator_id <> 0 LIMIT 1`, post, subject)
	return found, err
}
