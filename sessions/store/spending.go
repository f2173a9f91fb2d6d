package store

import "pimux/sessions"

// LeadCharges returns what the project's leads and guests have spent themselves. With an error, it is what could be read.
func (st Store) LeadCharges() (sessions.Charges, error) {
	if st.JournalSize(sessions.Outside) <= 0 || st.Vet(sessions.Outside) != nil {
		return nil, nil
	}
	state, err := st.Open(sessions.Outside)
	if state == nil {
		return nil, err
	}
	return state.Spending().Charges, err
}
