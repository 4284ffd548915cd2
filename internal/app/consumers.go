package app

import (
	"slices"

	"github.com/storey/storey/internal/activity"
	"github.com/storey/storey/internal/delivery"
	"github.com/storey/storey/internal/discussion"
	"github.com/storey/storey/internal/forum"
	"github.com/storey/storey/internal/media"
	"github.com/storey/storey/internal/moderation"
	"github.com/storey/storey/internal/outbox"
	"github.com/storey/storey/internal/ranking"
	"github.com/storey/storey/internal/search"
	"github.com/storey/storey/internal/upkeep"
)

// follow gives a site all its consumers, without which its writers would keep no events for them.
// Every process has the same ones. kafka, mail and mirror are nil in one that was not told of them.
func (s *Site) follow(kafka *delivery.Kafka, mail *delivery.Mail, mirror *ranking.Mirror) {
	db := s.Store
	s.Outbox.Add(
		discussion.FeedKeeper(db), moderation.Keeper(db),
		outbox.Follower{
			Name: forum.PointsConsumer, Models: []outbox.Model{activity.Profiles, ranking.Points(db), ranking.Liked},
			Wants: func(e *forum.Event) bool { return e.Moves() || e.Likes() },
		}.Consumer(db),
		activity.Notifier(db), activity.SubscriberKeeper(db), activity.TieKeeper(db), ranking.ResultKeeper(db), search.Indexer(db), media.UseKeeper(db),
		delivery.WebhookQueuer(db), kafka.Consumer(db), mail.Consumer(db),
	)
	s.Checker = &upkeep.Checker{Store: db, Outbox: s.Outbox, Audits: slices.Concat(activity.Audits(db), ranking.Audits(db, mirror))}
}
