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
)

// Event is a committed change to one owner. Seq has no gaps within the owner.
// Its JSON form is stored.
type Event struct {
	Owner    ID        `json:"-"`
	Seq      int64     `json:"seq"`
	Kind     EventKind `json:"kind"`
	Subject  ID        `json:"subject"` // the post or comment
	Actor    ID        `json:"actor,omitempty"`
	From     Status    `json:"from,omitempty"`
	To       Status    `json:"to,omitempty"`
	Imported bool      `json:"imported,omitempty"`
	At       Time      `json:"at"`
}

// FeedConsumer is the outbox consumer that keeps the feeds.
const FeedConsumer = "feeds"
