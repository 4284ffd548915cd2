package forum

// ChangeKind is what readers saw happen to a comment after it was written.
type ChangeKind int64

// The kinds of change. They are stored.
const (
	Appeared ChangeKind = 1
	Vanished ChangeKind = 2
	Reworded ChangeKind = 3
)

// CommentChange is one of them, under the number of its event.
type CommentChange struct {
	Seq     int64
	Comment ID
	Kind    ChangeKind
}

// Moment is how far a post had come when a reader looked.
type Moment struct{ Seq, Floor int64 }

func momentList(post ID) string { return "events " + post.String() }

// Encode writes the moment as a cursor.
func (m Moment) Encode(post ID) string {
	return Cursor{Rank: m.Seq, ID: ID(m.Floor)}.Encode(momentList(post))
}

// ParseMoment reads what Encode wrote for the same post. Empty text is the zero Moment, which no post is at.
func ParseMoment(post ID, text string) (Moment, error) {
	c, err := ParseCursor(momentList(post), text)
	return Moment{Seq: c.Rank, Floor: int64(c.ID)}, err
}
