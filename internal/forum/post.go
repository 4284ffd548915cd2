package forum

// Post is a post's summary and counters, without its body.
type Post struct {
	ID           ID
	Board        string
	AuthorID     ID
	Title        string
	Excerpt      string
	URL          string // where an imported post was published
	Status       Status
	CommentCount int64
	LikeCount    int64
	ViewCount    int64
	Revision     int64 // edits so far
	Version      int64 // rises with every change but a view
	CreatedAt    Time
	PublishedAt  Time // when it first became public
	EditedAt     Time
	ActiveAt     Time // the later of PublishedAt and the newest comment that was published
}

// Version is how far a post has come.
type Version struct {
	Current int64
	// Retracted is the last version that took something back. No page from before it may be shown.
	Retracted int64
}

// Public reports whether anyone may read the post and its comments.
func (p *Post) Public() bool { return p.Status == Published || p.Status == Locked }

// VisibleTo reports whether viewer may read the post. Drafts are kept from moderators.
func (p *Post) VisibleTo(viewer Actor) bool {
	switch parties := viewer.Toward(p.AuthorID); {
	case p.Public():
		return true
	case p.Status == Deleted:
		return false
	case p.Status == Draft:
		return parties&(Author|Admin) != 0
	default:
		return parties != 0
	}
}

// CheckOpen refuses unless the post's comments may be added to, edited and liked.
func (p *Post) CheckOpen() error {
	switch p.Status {
	case Published:
		return nil
	case Locked:
		return Refuse(Conflict, "post_locked", "this post is locked")
	default:
		return ErrNotPublic
	}
}

// ErrNotPublic tells those who can see a draft, held or hidden post that it takes no comments or likes.
var ErrNotPublic = Refuse(Conflict, "post_not_published", "this post is not published")
