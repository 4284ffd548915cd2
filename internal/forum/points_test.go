package forum

import (
	"testing"
	"time"
)

func TestAWeekStartsOnMondayInItsZone(t *testing.T) {
	for _, c := range []struct{ zone, now, start, end string }{
		{"Asia/Shanghai", "2026-03-08T15:59:59Z", "2026-03-01T16:00:00Z", "2026-03-08T16:00:00Z"},
		{"Asia/Shanghai", "2026-03-08T16:00:00Z", "2026-03-08T16:00:00Z", "2026-03-15T16:00:00Z"},
		{"America/New_York", "2026-03-09T03:00:00Z", "2026-03-02T05:00:00Z", "2026-03-09T04:00:00Z"}, // an hour short
		{"UTC", "2027-01-01T00:00:00Z", "2026-12-28T00:00:00Z", "2027-01-04T00:00:00Z"},
	} {
		zone, _ := time.LoadLocation(c.zone)
		now, _ := time.Parse(time.RFC3339, c.now)
		weeks := CalendarAt(TimeOf(now), zone)
		start, end := weeks[1].Start.Go().Format(time.RFC3339), weeks[1].End.Go().Format(time.RFC3339)
		if start != c.start || end != c.end || CalendarAt(weeks[1].End, zone)[0] != weeks[1] {
			t.Errorf("%+v: got %s to %s", c, start, end)
		}
	}
}
