package app

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/storey/storey/internal/forum"
	"github.com/storey/storey/internal/redis"
	"github.com/storey/storey/internal/store"
	"github.com/storey/storey/internal/switches"
)

// keepSwitches reads the switches before anything else is started, and keeps each place in step by itself, since any may hang.
func (s *Server) keepSwitches(ctx context.Context, places ...switches.Place) {
	for _, place := range places {
		sync := func(ctx context.Context) error {
			_ = s.switches.Sync(ctx, place) // the others carry the switches meanwhile, and the breakers tell of it
			return nil
		}
		_ = sync(ctx)
		s.every(switches.SyncEvery, "", sync)
		s.atStop = append(s.atStop, sync)
	}
}

// Switching says which switches to set, and how to reach the nodes.
type Switching struct {
	Storage
	Signing
	Redis  string
	Values map[string]int
}

// SetSwitches returns the switches, and for each place that holds them whether it could be reached.
func SetSwitches(ctx context.Context, in Switching, board *switches.Board) (forum.Switches, map[string]error, error) {
	if _, err := board.Now().Changes(in.Values); err != nil {
		return nil, nil, err
	}
	if _, err := os.Stat(filepath.Join(in.Data, store.SQLiteFile)); in.DB == "" && err != nil {
		return nil, nil, fmt.Errorf("there is no site in %s; give the server's --data, or its --db", in.Data)
	}
	places, outcomes := []switches.Place{switches.InFolder(in.Data)}, map[string]error{}
	// What is set must outrank all that is found, so it is set again after each place has been read.
	round := func(ctx context.Context) {
		for _, reading := range []bool{true, false} {
			for _, place := range places {
				outcomes[place.Name] = board.Sync(ctx, place)
			}
			if reading {
				_ = board.Set(in.Values)
			}
		}
	}
	if in.Redis != "" {
		secret, err := in.Secret(in.Storage)
		if err != nil {
			return nil, nil, err
		}
		client, err := redis.New(in.Redis, "", 0, nil)
		if err != nil {
			return nil, nil, err
		}
		defer client.Close()
		places = append(places, switches.InRedis(client, store.NameIn(in.DB), secret))
	}
	round(ctx) // before the database, which may take long to fail
	brief, cancel := context.WithTimeout(ctx, 4*time.Second)
	defer cancel()
	in.MustExist = true
	db, err := store.Open(brief, in.StoreOptions(board.Log))
	if outcomes[switches.InDatabase(nil).Name] = err; err == nil {
		defer db.Close()
		places = append(places, switches.InDatabase(db))
		round(brief)
	}
	return board.Now(), outcomes, nil
}
