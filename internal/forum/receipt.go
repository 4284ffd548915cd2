package forum

import "time"

// ReceiptLifetime is how long an Idempotency-Key is remembered at least.
const ReceiptLifetime = 48 * time.Hour

// Receipt is the idempotency record of a create.
type Receipt struct {
	Key     Digest // of the user and their Idempotency-Key; zero when they sent none
	Payload Digest
	Result  ID
	Status  Status // of the result when it was first answered
}

// NewReceipt starts the record of a request that carried key.
func NewReceipt(user ID, key string, payload ...string) (Receipt, error) {
	if key == "" {
		return Receipt{}, nil
	}
	if len(key) > MaxKeyLength {
		return Receipt{}, Refuse(Invalid, "idempotency_key_too_long", "Idempotency-Key has %d bytes; the limit is %d", len(key), MaxKeyLength)
	}
	return Receipt{Key: DigestOf(user.String(), key), Payload: DigestOf(payload...)}, nil
}
