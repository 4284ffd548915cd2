package delivery

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/storey/storey/internal/breaker"
	"github.com/storey/storey/internal/discussion"
	"github.com/storey/storey/internal/forum"
	"github.com/storey/storey/internal/outbox"
	"github.com/storey/storey/internal/store"
)

// MaxWebhooks bounds a site's.
const MaxWebhooks = 20

// WebhookOptions are the operator's choices.
type WebhookOptions struct {
	WebhookAllow   []string        `placeholder:"RANGE" help:"A private address or range that webhooks may be sent to; repeatable."`
	WebhookRetries []time.Duration `default:"5s,5m,30m,2h,5h,10h,14h,20h,24h" help:"The waits before each further attempt."`
}

// Webhooks is safe for concurrent use.
type Webhooks struct {
	store    *store.Store
	log      *slog.Logger
	guard    guard
	breakers *breaker.Set
	client   *http.Client
	retries  []time.Duration
}

// Webhooks returns those of a site.
func (o WebhookOptions) Webhooks(db *store.Store, log *slog.Logger, breakers *breaker.Set) (*Webhooks, error) {
	w := &Webhooks{breakers: breakers, store: db, log: log, retries: o.WebhookRetries}
	for _, text := range o.WebhookAllow {
		addresses, err := forum.ParseRange(text)
		if err != nil {
			return nil, fmt.Errorf("--webhook-allow: %w", err)
		}
		w.guard = append(w.guard, addresses)
	}
	w.client = w.guard.client()
	return w, nil
}

// WebhookQueuer is the consumer that queues a message for each webhook, so that a slow one holds up no other.
func WebhookQueuer(db *store.Store) outbox.Consumer {
	return outbox.Consumer{
		Subscriber: store.Subscriber{Name: forum.WebhookOutlet, Wants: outbound, Outlet: true},
		Handle: func(ctx context.Context, events []forum.Event) error {
			hooks, err := db.Webhooks(ctx)
			var messages []store.Message
			for i := 0; i < len(events) && err == nil; i++ {
				e := &events[i]
				var payload []byte
				payload, err = encode(e)
				for _, hook := range hooks {
					if len(hook.Types) == 0 || slices.Contains(hook.Types, typeOf(e)) {
						messages = append(messages, store.Message{Webhook: hook.ID, Owner: e.Owner, Seq: e.Seq, CreatedAt: e.At, Payload: string(payload)})
					}
				}
			}
			if err != nil {
				return err
			}
			return db.AddMessages(ctx, messages)
		},
	}
}

// Webhook is one as an admin sees it.
type Webhook = store.Webhook

// List returns them all, newest first.
func (w *Webhooks) List(ctx context.Context, actor forum.Actor) ([]Webhook, error) {
	if actor.Role != forum.RoleAdmin {
		return nil, forum.OnlyBy("an admin", "keep the webhooks")
	}
	hooks, err := w.store.Webhooks(ctx)
	return append([]Webhook{}, hooks...), err
}

// Get returns one.
func (w *Webhooks) Get(ctx context.Context, actor forum.Actor, id forum.ID) (Webhook, error) {
	hooks, err := w.List(ctx, actor)
	i := slices.IndexFunc(hooks, func(hook Webhook) bool { return hook.ID == id })
	if i < 0 {
		return Webhook{}, cmp.Or(err, error(forum.Refuse(forum.NotFound, "webhook_not_found", "there is no such webhook")))
	}
	return hooks[i], nil
}

// NewWebhook is a request for one.
type NewWebhook struct {
	URL   string   `json:"url"`
	Types []string `json:"types,omitempty" doc:"The types of event to send; all when absent"`
}

func (w *Webhooks) check(in NewWebhook) (host string, err error) {
	for _, kind := range in.Types {
		if !slices.Contains(Types, kind) {
			return "", forum.Refuse(forum.Invalid, "invalid_type", "there is no type %.50q; there are: %s", kind, strings.Join(Types, ", "))
		}
	}
	if err := forum.CheckWebAddress("url", in.URL); err != nil {
		return "", err
	}
	parsed, _ := url.Parse(in.URL)
	// A name is checked each time that it is dialled. What can be told now is told now.
	if address, err := netip.ParseAddr(cmp.Or(map[string]string{"localhost": "127.0.0.1"}[parsed.Hostname()], parsed.Hostname())); err == nil {
		return parsed.Host, w.guard.check(address)
	}
	return parsed.Host, nil
}

// Add makes one, with a new secret.
func (w *Webhooks) Add(ctx context.Context, actor forum.Actor, in NewWebhook) (hook Webhook, err error) {
	others, err := w.List(ctx, actor)
	in.URL = strings.TrimSpace(in.URL)
	host, refusal := w.check(in)
	if err = cmp.Or(err, refusal); err != nil {
		return hook, err
	} else if len(others) >= MaxWebhooks {
		return hook, forum.Refuse(forum.Invalid, "too_many_webhooks", "a site has at most %d webhooks", MaxWebhooks)
	}
	hook = Webhook{
		URL: in.URL, Secret: "whsec_" + base64.StdEncoding.EncodeToString([]byte(rand.Text()+rand.Text())), CreatedAt: forum.Now(),
		Types: slices.DeleteFunc(slices.Clone(Types), func(kind string) bool { return !slices.Contains(in.Types, kind) }),
	}
	if hook.ID, err = w.store.NewID(); err != nil {
		return hook, err
	}
	return hook, w.store.AddWebhook(ctx, hook, forum.Action{Moderator: actor.ID, Kind: "webhook.created", Detail: forum.Shorten(host, 300)})
}

// Delete deletes one. What was waiting for it is not sent.
func (w *Webhooks) Delete(ctx context.Context, actor forum.Actor, id forum.ID) error {
	if _, err := w.Get(ctx, actor, id); err != nil {
		return err
	}
	return w.store.DeleteWebhook(ctx, id, forum.Action{Moderator: actor.ID, Kind: "webhook.deleted", Detail: id.String()})
}

// Message is a line of a webhook's log.
type Message struct {
	ID        string     `json:"id" doc:"The event's, which is sent as webhook-id"`
	Type      string     `json:"type"`
	State     string     `json:"state" enum:"pending,delivered,failed"`
	Attempts  int        `json:"attempts"`
	Outcome   string     `json:"outcome,omitempty" doc:"The status of the last answer, or why there was none"`
	Payload   string     `json:"payload" doc:"The body that is sent"`
	CreatedAt forum.Time `json:"created_at" format:"date-time"`
	TriedAt   forum.Time `json:"tried_at,omitempty" format:"date-time"`
	DueAt     forum.Time `json:"next_attempt_at,omitempty" format:"date-time"`
}

// Log lists a webhook's messages, newest first: all, or those in one state.
func (w *Webhooks) Log(ctx context.Context, actor forum.Actor, id forum.ID, state string, paging discussion.Paging) (page discussion.List[Message], err error) {
	list := "messages " + id.String()
	after, badCursor := forum.ParseCursor(list, paging.Cursor)
	if _, err := w.Get(ctx, actor, id); err != nil || badCursor != nil {
		return page, cmp.Or(err, badCursor)
	}
	rows, err := w.store.Messages(ctx, id, state, after, paging.Limit+1)
	rows, page.NextCursor = forum.Cut(rows, paging.Limit, list, store.PlaceOfMessage)
	page.Items = make([]Message, len(rows))
	for i, m := range rows {
		var e Event
		err = cmp.Or(err, json.Unmarshal([]byte(m.Payload), &e))
		page.Items[i] = Message{ID: e.ID, Type: e.Type, State: m.State, Attempts: m.Attempts, Outcome: m.Outcome, Payload: m.Payload, CreatedAt: m.CreatedAt, TriedAt: m.TriedAt, DueAt: m.DueAt}
	}
	return page, err
}

// Replay sends a message again, whatever became of it.
func (w *Webhooks) Replay(ctx context.Context, actor forum.Actor, id forum.ID, message string) error {
	if _, err := w.Get(ctx, actor, id); err != nil {
		return err
	}
	m := store.Message{Webhook: id}
	owner, seq, _ := strings.Cut(message, "-")
	m.Owner, _ = forum.ParseID(owner) // what is wrong names nothing
	m.Seq, _ = strconv.ParseInt(seq, 10, 64)
	if found, err := w.store.ReplayMessage(ctx, m); err != nil || found {
		return err
	}
	return forum.Refuse(forum.NotFound, "message_not_found", "this webhook's log has no such message")
}

// ReplayFailed sends again all that a webhook's log holds as failed, and returns how many those are.
func (w *Webhooks) ReplayFailed(ctx context.Context, actor forum.Actor, id forum.ID) (count int, err error) {
	_, err = w.Get(ctx, actor, id)
	for after := (forum.Cursor{}); err == nil; {
		failed, err := w.store.Messages(ctx, id, store.Failed, after, 100)
		if err != nil || len(failed) == 0 {
			return count, err
		}
		var group errgroup.Group
		for _, m := range failed {
			group.Go(func() error { _, err := w.store.ReplayMessage(ctx, m); return err })
		}
		if err := group.Wait(); err != nil {
			return count, err
		}
		count, after = count+len(failed), store.PlaceOfMessage(failed[len(failed)-1])
	}
	return 0, err
}
