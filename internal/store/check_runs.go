package store

import (
	"context"
	"database/sql"
	"encoding/json"

	"github.com/storey/storey/internal/forum"
)

// SaveCheckRun adds to the history of checks and forgets those that started before the given time.
func (s *Store) SaveCheckRun(ctx context.Context, run forum.CheckRun, forgetBefore forum.Time) error {
	report, err := json.Marshal(run)
	if err != nil {
		return err
	}
	return s.write(ctx, site, func(db *session) error {
		if err := db.exec(`DELETE FROM check_runs WHERE site = ? AND started_at < ?`, site, forgetBefore); err != nil {
			return err
		}
		return db.exec(db.insertIgnore+` INTO check_runs (site, started_at, report) VALUES (?, ?, ?)`, site, run.StartedAt, string(report))
	})
}

// CheckRuns returns the checks that started before a time, newest first.
func (s *Store) CheckRuns(ctx context.Context, before forum.Time, limit int) ([]forum.CheckRun, error) {
	return list(s.reader(ctx), func(rows *sql.Rows, run *forum.CheckRun) error {
		var report []byte
		if err := rows.Scan(&report); err != nil {
			return err
		}
		return json.Unmarshal(report, run)
	}, `SELECT report FROM check_runs WHERE site = ? AND started_at < ? ORDER BY started_at DESC`+limitTo(limit), site, before)
}
