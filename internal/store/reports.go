package store

import (
	"database/sql"

	"github.com/storey/storey/internal/forum"
)

// AddReport records a reader's report on the post or one of its comments, unless they have made one before.
func (tx *PostTx) AddReport(subject forum.ID, r forum.Report) (added bool, err error) {
	rows, err := tx.db.affect(tx.db.insertIgnore+` INTO reports (post_id, subject_id, user_id, settled, reason, created_at) VALUES (?, ?, ?, 0, ?, ?)`,
		tx.id, subject, r.Reader, r.Reason, tx.now)
	if rows > 0 {
		tx.emit(forum.Event{Kind: forum.Reported, Subject: subject, Actor: r.Reader})
	}
	return rows > 0, err
}

const openReports = ` FROM reports WHERE post_id = ? AND settled = 0`

// OpenReports counts the reports that no moderator has answered.
func (tx *PostTx) OpenReports(subject forum.ID) (int64, error) {
	count, _, err := one(tx.db, scanInt, `SELECT COUNT(*)`+openReports+` AND subject_id = ?`, tx.id, subject)
	return count, err
}

func (tx *PostTx) settleReports(subject forum.ID) error {
	return tx.db.exec(`UPDATE reports SET settled = 1 WHERE post_id = ? AND subject_id = ? AND settled = 0`, tx.id, subject)
}

// Reports returns the first of those that no moderator has answered.
func (snap *Snapshot) Reports(subject forum.ID, limit int) ([]forum.Report, error) {
	return list(snap.db, func(rows *sql.Rows, r *forum.Report) error { return rows.Scan(&r.Reader, &r.Reason, &r.CreatedAt) },
		`SELECT user_id, reason, created_at`+openReports+` AND subject_id = ? ORDER BY created_at`+limitTo(limit), snap.row.ID, subject)
}

func (snap *Snapshot) countReports(subjects []forum.ID) (map[forum.ID]int64, error) {
	counts := map[forum.ID]int64{}
	return counts, inChunks(subjects, `SELECT subject_id, COUNT(*)`+openReports+` AND subject_id IN`, []any{snap.row.ID}, func(query string, args []any) error {
		_, err := list(snap.db, scanInto(counts), query+` GROUP BY subject_id`, args...)
		return err
	})
}
