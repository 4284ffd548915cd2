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
type Event struct {
	Owner    ID
	Seq      int64
	Kind     EventKind
	Subject  ID // the post or comment
	Actor    ID
	From, To Status
	Imported bool
	At       Time
}

// FeedConsumer is the outbox consumer that keeps the feeds.
const FeedConsumer = "feeds"
