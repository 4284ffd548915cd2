package forum

// Role is what the host product says a user may do.
type Role string

// The roles. Each includes those before it.
const (
	RoleUser      Role = "user"
	RoleModerator Role = "moderator"
	RoleAdmin     Role = "admin"
)

// User is an author as others see them.
type User struct {
	ID   ID
	Name string
	URL  string
}

// Actor is who makes a request. The zero Actor is anonymous.
type Actor struct {
	User
	Role Role
}

// SignedIn reports whether the actor is a user.
func (a Actor) SignedIn() bool { return a.ID != 0 }

// Moderates reports whether the actor may moderate.
func (a Actor) Moderates() bool { return a.Role == RoleModerator || a.Role == RoleAdmin }

// Toward returns the parties that the actor counts as for something that author wrote.
func (a Actor) Toward(author ID) Party {
	var parties Party
	if a.SignedIn() && a.ID == author {
		parties |= Author
	}
	if a.Moderates() {
		parties |= Moderator
	}
	if a.Role == RoleAdmin {
		parties |= Admin
	}
	return parties
}
