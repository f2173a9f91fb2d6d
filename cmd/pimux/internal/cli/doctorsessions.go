package cli

import (
	"cmp"
	"errors"
	"fmt"

	"pimux/sessions/store"
)

// checkSessions says where the project's sessions are, or what about them needs the user.
func checkSessions(stored store.Store) (string, error) {
	err := stored.Problem()
	if from, ok := stored.Orphaned(); ok {
		err = errors.Join(err, fmt.Errorf("this is a copy of a project that is no longer in %s; `pimux trust` gives it that one's sessions", from))
	} else if n := len(stored.Claims()); n > 0 {
		err = errors.Join(err, fmt.Errorf("%d may have come with the project's files, and can only be read until `pimux trust`", n))
	}
	all, listErr := store.All()
	for _, other := range all {
		if other.Abandoned() {
			err = errors.Join(err, fmt.Errorf("%s has the sessions of a project that is no longer in %s; "+
				"run pimux where it is now, or delete them", other.Home(), other.Root()))
		}
	}
	return cmp.Or(stored.Home(), "none yet"), errors.Join(err, listErr)
}
