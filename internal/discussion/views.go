package discussion

import (
	"context"
	"sync"
	"time"

	"github.com/storey/storey/internal/forum"
)

// ViewInterval is how often view counts are written. A crash loses the views of one interval.
const ViewInterval = 2 * time.Second

type viewBuffer struct {
	mu     sync.Mutex
	counts map[forum.ID]int64
}

// CountView notes that a public post was read.
func (s *Service) CountView(post forum.ID) {
	s.views.mu.Lock()
	defer s.views.mu.Unlock()
	if s.views.counts == nil {
		s.views.counts = map[forum.ID]int64{}
	}
	s.views.counts[post]++
}

// FlushViews writes the views noted so far. After a failure they are dropped rather than risk counting twice.
func (s *Service) FlushViews(ctx context.Context) error {
	s.views.mu.Lock()
	counts := s.views.counts
	s.views.counts = nil
	s.views.mu.Unlock()
	return s.store.AddViews(context.WithoutCancel(ctx), counts)
}
