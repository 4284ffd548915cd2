package forum

// EventKind names what happened.
type EventKind string

// The kinds of event. They are stored.
const (
	PostCreated    EventKind = "post.created"
	PostEdited     EventKind = "post.edited"
	PostMoved      EventKind = "post.moved"
	CommentCreated EventKind = "comment.created"
	CommentEdited  EventKind = "comment.edited"
	CommentMoved   EventKind = "comment.moved"
	Liked          EventKind = "liked"
	Unliked        EventKind = "unliked"
	Reported       EventKind = "reported"
	Pinned         EventKind = "comment.pinned"
	Unpinned       EventKind = "comment.unpinned"
)

// Event is a committed change to one owner. Seq has no gaps within the owner.
// Its JSON form is stored.
type Event struct {
	Owner     ID        `json:"-"`
	Seq       int64     `json:"seq"`
	Kind      EventKind `json:"kind"`
	Subject   ID        `json:"subject"` // the post or comment
	Actor     ID        `json:"actor,omitempty"`
	Author    ID        `json:"author,omitempty"` // of a subject that was created or moved
	From      Status    `json:"from,omitempty"`
	To        Status    `json:"to,omitempty"`
	Imported  bool      `json:"imported,omitempty"`
	Moderated bool      `json:"moderated,omitempty"` // the actor did it as a moderator
	Reason    string    `json:"reason,omitempty"`
	Day       Day       `json:"day,omitempty"` // when a comment that was created or moved was written
	At        Time      `json:"at"`
}

// The outbox's consumers.
const (
	FeedConsumer   = "feeds"
	ReviewConsumer = "review"
)

// Shift is what the event did to its post's count of comments.
func (e *Event) Shift() int64 {
	switch {
	case e.Kind != CommentCreated && e.Kind != CommentMoved, e.From == e.To:
		return 0
	case e.To == Published:
		return 1
	case e.From == Published:
		return -1
	default:
		return 0
	}
}
