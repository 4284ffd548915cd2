package store

import (
	"encoding/binary"
	"strconv"

	"github.com/cespare/xxhash/v2"

	"github.com/storey/storey/internal/forum"
)

// KeyspaceID is where the VSchema's xxhash vindex puts an owner's rows.
func KeyspaceID(owner forum.ID) []byte {
	return binary.LittleEndian.AppendUint64(nil, xxhash.Sum64String(strconv.FormatInt(int64(owner), 10)))
}

// These are the only queries that name no owner, so on Vitess they go to every shard. No reader or writer waits for one.
const (
	// The outbox has no global cursor, so workers ask every shard for due work. vtgate knows the
	// current shards, which is how workers follow a split.
	selectDueDeliveries = selectDeliveries + ` WHERE consumer = ? AND parked = 0 AND due_at <= ? ORDER BY due_at`
	// A check visits every post.
	selectPostIDs = `SELECT id FROM posts WHERE id > ? ORDER BY id`
	// Old idempotency records are swept every ten minutes, whoever owns them.
	selectOldReceipts = `SELECT owner_id, key_digest FROM receipts WHERE created_at < ?`
	// So are old addresses and sign-ins.
	selectOldSenders = `SELECT user_id FROM senders WHERE seen_at < ?`
	selectOldSignIns = `SELECT user_id FROM sign_ins WHERE expires_at < ?`
	// A moderator looks through the users.
	selectAnyUsers = selectUsers + ` WHERE id < ?`
)

// Scatters lists how those queries start, for the test that no other does.
var Scatters = []string{selectDueDeliveries, selectPostIDs, selectOldReceipts, selectOldSenders, selectOldSignIns, selectAnyUsers}
