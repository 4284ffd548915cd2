package forum

import (
	"sync/atomic"
	"time"
)

// Time is microseconds since 1970 UTC. As an integer it means the same in every database and zone.
type Time int64

// The fixed width lets clients compare times as text.
const timeLayout = "2006-01-02T15:04:05.000000Z"

var stepped atomic.Int64

// Now reads the wall clock.
func Now() Time { return TimeOf(time.Now()) + Time(stepped.Load()) }

// StepClock moves this process's wall clock, which a drill cannot do from outside.
func StepClock(by time.Duration) { stepped.Add(by.Microseconds()) }

// TimeOf converts t.
func TimeOf(t time.Time) Time { return Time(t.UnixMicro()) }

// Add returns the time d later.
func (t Time) Add(d time.Duration) Time { return t + Time(d.Microseconds()) }

// Go converts t back.
func (t Time) Go() time.Time { return time.UnixMicro(int64(t)).UTC() }

// Day counts days since 1970 in UTC.
type Day int64

// DayLength is a day in the units of Time.
const DayLength Time = 24 * 60 * 60 * 1e6

// Day returns the day that t is in.
func (t Time) Day() Day { return Day(t / DayLength) }

// Start returns the day's first moment.
func (d Day) Start() Time { return Time(d) * DayLength }

func (t Time) milli() int64 { return int64(t) / 1000 }

func (t Time) String() string { return t.Go().Format(timeLayout) }

// MarshalText writes RFC 3339.
func (t Time) MarshalText() ([]byte, error) {
	// The standard layout has a fast formatter; only the fraction needs adding.
	at := t.Go()
	text := at.AppendFormat(make([]byte, 0, len(timeLayout)), time.RFC3339)
	text[len(text)-1] = '.'
	for unit := int(1e8); unit >= 1e3; unit /= 10 {
		text = append(text, byte('0'+at.Nanosecond()/unit%10))
	}
	return append(text, 'Z'), nil
}

// UnmarshalText reads RFC 3339.
func (t *Time) UnmarshalText(text []byte) error {
	parsed, err := time.Parse(time.RFC3339, string(text))
	*t = TimeOf(parsed)
	return err
}
