// Package redis is Storey's connection to Redis or Valkey, single or cluster. Nothing in there is
// the truth, so every use is brief and may fail, and its caller goes on without it.
package redis

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/redis/rueidis"
)

const (
	// callTimeout is short, because the database is always there to ask instead.
	callTimeout = 150 * time.Millisecond
	// After a failure Redis is left alone for rest, so that requests do not each wait to find that out.
	rest = time.Second
)

// ErrAway means that Redis was not asked.
var ErrAway = errors.New("redis is away")

// Client is safe for concurrent use.
type Client struct {
	// Prefix starts every key and channel, so that sites can share a Redis.
	Prefix string

	options rueidis.ClientOption
	log     *slog.Logger
	client  atomic.Pointer[rueidis.Client]
	failed  atomic.Pointer[time.Time] // nil while all is well
}

// New reads a redis:// or rediss:// URL and tries once to connect. Listen keeps trying.
func New(address, prefix string, log *slog.Logger) (*Client, error) {
	options, err := rueidis.ParseURL(address)
	if err != nil { // whose text would hold the password
		return nil, errors.New("the Redis URL must look like redis://user:password@host:6379/0, or rediss:// for TLS")
	}
	options.DisableCache, options.DisableRetry, options.PipelineMultiplex = true, true, -1
	options.Dialer.Timeout, options.ConnWriteTimeout = time.Second, 3*time.Second
	c := &Client{Prefix: prefix, options: options, log: log}
	c.connect()
	return c, nil
}

func (c *Client) connect() rueidis.Client {
	if client := c.client.Load(); client != nil {
		return *client
	}
	client, err := rueidis.NewClient(c.options)
	if c.note(err); err != nil {
		return nil
	}
	c.client.Store(&client)
	return client
}

// note logs each change between working and failing.
func (c *Client) note(err error) {
	if err == nil || rueidis.IsRedisNil(err) {
		if c.failed.Load() != nil && c.failed.Swap(nil) != nil {
			c.log.Info("Redis is back")
		}
	} else if c.failed.Swap(new(time.Now())) == nil {
		c.log.Warn("going on without Redis", "error", err)
	}
}

// Do runs a few commands, unless Redis has just failed.
func (c *Client) Do(ctx context.Context, fn func(context.Context, rueidis.Client) error) error {
	client := c.client.Load()
	if failed := c.failed.Load(); client == nil || failed != nil && time.Since(*failed) < rest {
		return ErrAway
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), callTimeout)
	defer cancel()
	err := fn(ctx, *client)
	c.note(err)
	return err
}

// Publish sends a message to every node that is listening just now.
func (c *Client) Publish(ctx context.Context, channel, message string) error {
	return c.Do(ctx, func(ctx context.Context, client rueidis.Client) error {
		return client.Do(ctx, client.B().Publish().Channel(c.Prefix+channel).Message(message).Build()).Error()
	})
}

// Listen passes a channel's messages to hear until ctx ends, connecting again whenever it must.
func (c *Client) Listen(ctx context.Context, channel string, hear func(message string)) {
	for {
		if client := c.connect(); client != nil {
			err := client.Receive(ctx, client.B().Subscribe().Channel(c.Prefix+channel).Build(), func(m rueidis.PubSubMessage) { hear(m.Message) })
			if ctx.Err() == nil {
				c.note(err)
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(rest):
		}
	}
}

// Close closes the connections, once Listen has returned.
func (c *Client) Close() {
	if client := c.client.Load(); client != nil {
		(*client).Close()
	}
}
