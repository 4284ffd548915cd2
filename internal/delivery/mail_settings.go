package delivery

import (
	"cmp"
	"context"
	"log/slog"
	netmail "net/mail"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/idna"
	"golang.org/x/text/unicode/norm"

	"github.com/storey/storey/internal/account"
	"github.com/storey/storey/internal/activity"
	"github.com/storey/storey/internal/breaker"
	"github.com/storey/storey/internal/forum"
	"github.com/storey/storey/internal/screen"
	"github.com/storey/storey/internal/store"
)

// How long links hold.
const (
	confirmationLasts = 48 * time.Hour
	resetLasts        = time.Hour
)

// The letters that a user can ask for, which are also their links' purposes and paths. They are stored.
const (
	confirmation = "confirm"
	reset        = "reset"
	unsubscribe  = "unsubscribe"
)

// MailParts are what Mail works with.
type MailParts struct {
	Breakers *breaker.Set
	Store    *store.Store
	Screen   *screen.Screen
	Accounts *account.Service
	Activity *activity.Service
	Log      *slog.Logger
	Seal     forum.Seal
	// SiteName and Address are the site's.
	SiteName, Address string
}

// Mail is safe for concurrent use.
type Mail struct {
	MailParts
	office *postOffice // nil on a node that was told of no server
}

// Mail returns that of a site.
func (o MailOptions) Mail(parts MailParts) (m *Mail, err error) {
	if m = (&Mail{MailParts: parts}); o.SMTP != "" {
		m.office, err = o.postOffice(parts.Breakers)
	}
	return m, err
}

// On reports whether some node sends mail.
func (m *Mail) On() bool { return m.Store.OutletOpen(forum.MailOutlet) }

var (
	errNoMail  = forum.Refuse(forum.Conflict, "mail_off", "this site sends no mail; its operator can turn that on with --smtp")
	errBadLink = forum.Refuse(forum.Forbidden, "invalid_link", "this link has been used, has run out or is not whole")
)

func withDefaults(s *forum.MailSettings) {
	if s.Language = cmp.Or(s.Language, "en"); s.Kinds == nil {
		s.Kinds = []forum.NoticeKind{forum.ReplyNotice, forum.MentionNotice, forum.SubscriptionNotice, forum.ModerationNotice}
	}
}

// Settings returns the actor's.
func (m *Mail) Settings(ctx context.Context, actor forum.Actor) (forum.MailSettings, error) {
	box, err := m.Store.Mailbox(ctx, actor.ID)
	withDefaults(&box.MailSettings)
	return box.MailSettings, err
}

// MailChange holds the settings to replace. Nil keeps one.
type MailChange struct {
	Address  *string             `json:"address,omitempty" doc:"One that is new or not yet confirmed is sent a link to confirm it. Empty removes it"`
	Kinds    *[]forum.NoticeKind `json:"kinds,omitempty" enum:"reply,mention,subscription,like,follower,moderation"`
	Language *string             `json:"language,omitempty" enum:"en,zh-Hans"`
}

var plainAddress = regexp.MustCompile(`^[\w.!#$%&'*+/=?^{|}~-]{1,64}@(?:[a-z0-9-]{1,63}\.){1,6}[a-z0-9-]{2,63}$`)

// mailAddress takes one as people type or paste it.
func mailAddress(typed string) (string, error) {
	typed = strings.ReplaceAll(strings.TrimSpace(norm.NFKC.String(typed)), "。", ".")
	if parsed, err := netmail.ParseAddress(typed); err == nil && len(typed) <= 254 {
		at := strings.LastIndex(parsed.Address, "@")
		domain, err := idna.Lookup.ToASCII(parsed.Address[at+1:])
		if address := parsed.Address[:at+1] + domain; err == nil && len(address) <= 254 && plainAddress.MatchString(address) {
			return address, nil
		}
	}
	return "", forum.Refuse(forum.Invalid, "invalid_mail_address", "%.100q is not a mail address", typed)
}

// Change changes the actor's settings.
func (m *Mail) Change(ctx context.Context, actor forum.Actor, in MailChange) (s forum.MailSettings, err error) {
	old, err := m.Settings(ctx, actor)
	if err = cmp.Or(actor.CheckMember("get mail"), err); err != nil {
		return s, err
	}
	address, asks := "", in.Address != nil && !forum.Blank(*in.Address)
	if asks {
		if address, err = mailAddress(*in.Address); err != nil {
			return s, err
		}
	}
	if asks = asks && (address != old.Address || !old.Confirmed); asks {
		if !m.On() {
			return s, errNoMail
		} else if err := cmp.Or(actor.CheckFree(), m.Screen.AdmitLetter(ctx, actor, 0)); err != nil {
			return s, err
		}
	}
	return m.Store.ChangeMail(ctx, actor.ID, func(s *forum.MailSettings) string {
		if withDefaults(s); in.Address != nil && address != s.Address {
			s.Address, s.Confirmed = address, false
		}
		if in.Kinds != nil {
			s.Kinds = slices.DeleteFunc(slices.Clone(forum.NoticeKinds), func(kind forum.NoticeKind) bool { return !slices.Contains(*in.Kinds, kind) })
		}
		if in.Language != nil {
			s.Language = *in.Language
		}
		return map[bool]string{true: confirmation}[asks]
	})
}

// facts are what a link stands on, so that it ends when they change: the address and, for a reset, the password.
func (m *Mail) facts(ctx context.Context, purpose string, user forum.ID, address string) ([]string, error) {
	facts := []string{purpose, user.String(), address}
	if purpose != reset {
		return facts, nil
	}
	a, _, err := m.Store.Account(ctx, user)
	return append(facts, a.Password), err
}

func (m *Mail) link(ctx context.Context, purpose string, user forum.ID, address string, until forum.Time) (string, error) {
	facts, err := m.facts(ctx, purpose, user, address)
	return m.Address + "/mail/" + purpose + "?token=" + user.String() + "-" + m.Seal.Sign(until, facts...), err
}

// holder returns whom a link's token was made for, and at which address.
func (m *Mail) holder(ctx context.Context, purpose, token string) (forum.ID, string, error) {
	id, seal, _ := strings.Cut(token, "-")
	user, _ := forum.ParseID(id)
	box, err := m.Store.Mailbox(ctx, user)
	facts, noFacts := m.facts(ctx, purpose, user, box.Address)
	if err = cmp.Or(err, noFacts); err == nil && (box.Address == "" || !m.Seal.Holds(seal, facts...)) {
		err = errBadLink
	}
	return user, box.Address, err
}

// Confirm takes the token of a confirmation's link.
func (m *Mail) Confirm(ctx context.Context, token string) error {
	user, address, err := m.holder(ctx, confirmation, token)
	if err == nil {
		err = m.Store.IndexAddress(ctx, user, address)
	}
	if err != nil {
		return err
	}
	_, err = m.Store.ChangeMail(ctx, user, func(s *forum.MailSettings) string {
		s.Confirmed = s.Confirmed || s.Address == address
		return ""
	})
	return err
}

// Unsubscribe takes the token of a notification's link, and stops them all.
func (m *Mail) Unsubscribe(ctx context.Context, token string) error {
	user, _, err := m.holder(ctx, unsubscribe, token)
	if err != nil {
		return err
	}
	_, err = m.Store.ChangeMail(ctx, user, func(s *forum.MailSettings) string {
		s.Kinds = []forum.NoticeKind{}
		return ""
	})
	return err
}

// AskReset mails a link to the account with a name, or to those with a confirmed address. Its answer does not say whether there is any.
func (m *Mail) AskReset(ctx context.Context, from forum.Client, who string) error {
	if !m.On() {
		return errNoMail
	}
	asker := forum.Actor{Client: from}
	if err := cmp.Or(forum.CheckText("name", who, 300), m.Screen.AdmitLetter(ctx, asker, 0)); err != nil {
		return err
	}
	var users []forum.ID
	address, notAddress := mailAddress(who)
	user, err := m.Store.LookUpName(ctx, forum.NameKey(who))
	if notAddress == nil {
		users, err = m.Store.UsersAt(ctx, address)
	} else if user != 0 {
		users = []forum.ID{user}
	}
	accounts, noAccounts := m.Store.Accounts(ctx, users)
	for i := 0; i < len(accounts) && err == nil; i++ {
		if a := accounts[i]; a.Password != "" && m.Screen.AdmitLetter(ctx, asker, a.ID) == nil {
			_, err = m.Store.ChangeMail(ctx, a.ID, func(s *forum.MailSettings) string {
				return map[bool]string{true: reset}[s.Confirmed && (notAddress != nil || strings.EqualFold(s.Address, address))]
			})
		}
	}
	return cmp.Or(err, noAccounts)
}

// Reset takes the token of a reset's link, sets the password and ends every sign-in.
func (m *Mail) Reset(ctx context.Context, token, password string) error {
	id, _, err := m.holder(ctx, reset, token)
	if err != nil {
		return err
	}
	user, err := m.Store.User(ctx, id)
	if err != nil {
		return err
	}
	return m.Accounts.SetPassword(ctx, user, password, 0)
}
