package forum

// Tie is a way in which a user holds on to something. Its negative is the same, seen from the other end.
type Tie int64

// The ties. They are stored.
const (
	Follows   Tie = 1
	Bookmarks Tie = 2

	FollowedBy   = -Follows
	BookmarkedBy = -Bookmarks
)

// Limit is how many a user may have. A feed is merged from those they follow when it is read.
func (t Tie) Limit() int64 { return map[Tie]int64{Follows: 2000, Bookmarks: 100_000}[t] }

// Tally counts an owner's ties of this kind.
func (t Tie) Tally() Tally { return tieTallies + Tally(t) }

// Bond is one end of a tie.
type Bond struct {
	Owner, Other ID
	Tie          Tie
	Since        Time  // zero once it is undone
	Turn         int64 // rises with each change, so that an older copy never replaces a newer one
}

// Reversed returns the other end.
func (b Bond) Reversed() Bond {
	b.Owner, b.Other, b.Tie = b.Other, b.Owner, -b.Tie
	return b
}
