package live

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/storey/storey/internal/forum"
)

const (
	// writeTimeout is how long a client may leave its connection full before it is dropped.
	writeTimeout = 10 * time.Second
	// heartbeat keeps proxies from closing a quiet stream.
	heartbeat = 25 * time.Second
)

// Listener is one open page.
type Listener struct {
	hub   *Hub
	post  forum.ID
	feed  *feed
	first *message
}

// Listen joins a public post at a cursor, or without one as it is now. The caller must call Stream.
func (h *Hub) Listen(ctx context.Context, post forum.ID, cursor string) (*Listener, error) {
	from, err := forum.ParseMoment(post, cursor)
	if err != nil {
		return nil, err
	}
	first, err := h.catchUp(ctx, post, from)
	if err != nil {
		return nil, err
	} else if first.gone {
		return nil, forum.ErrNoPost
	}
	f, err := h.join(post, first)
	return &Listener{hub: h, post: post, feed: f, first: first}, err
}

// Stream writes server-sent events until the client leaves or falls behind, the post goes or the hub closes.
func (l *Listener) Stream(ctx context.Context, w http.ResponseWriter) {
	defer l.hub.leave(l.post, l.feed)
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Accel-Buffering", "no")
	control := http.NewResponseController(w)
	send := func(bytes []byte) bool {
		if control.SetWriteDeadline(time.Now().Add(writeTimeout)) != nil {
			return false
		}
		_, err := w.Write(bytes)
		return err == nil && control.Flush() == nil
	}
	// After a restart, clients come back over a few seconds.
	open, at := send(fmt.Appendf(nil, "retry: %d\n%s", 1000+rand.N(4000), l.first.bytes)), l.first.to
	l.first = nil
	quiet := time.NewTicker(heartbeat)
	defer quiet.Stop()
	for open {
		latest := l.feed.latest.Load()
		if latest.gone {
			send(latest.bytes)
			return
		}
		if latest.to.Seq > at.Seq {
			m, err := l.next(ctx, latest, at)
			if err != nil { // the client will come back with its cursor
				return
			}
			if open = send(m.bytes) && !m.gone; m.to.Seq > at.Seq || !open {
				at = m.to
				continue
			}
		}
		select {
		case <-latest.replaced:
		case <-quiet.C:
			open = send([]byte(":\n\n"))
		case <-ctx.Done():
			return
		case <-l.hub.closed:
			return
		}
	}
}

// next is the shared update if that leaves no gap.
func (l *Listener) next(ctx context.Context, latest *message, at forum.Moment) (*message, error) {
	if latest.from.Seq <= at.Seq && latest.bytes != nil {
		return latest, nil
	}
	return l.hub.catchUp(ctx, l.post, at)
}
