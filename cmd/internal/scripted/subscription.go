package scripted

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"time"
)

// Access tokens of a subscription, as Pi stores them in auth.json.
const (
	FirstToken     = "first-access-token"
	RefreshedToken = "refreshed-access-token"
)

// Pi's own OAuth providers refresh at fixed public addresses, so a login that stays on loopback needs an extension.
const loginExtension = `export default function (pi) {
  const refresh = async (_, signal) => (await fetch(%q, { method: "POST", signal })).json();
  pi.registerProvider(%q, {
    oauth: { name: "Scripted plan", isSubscription: true, login: refresh, refreshToken: refresh, getApiKey: (login) => login.access },
  });
}
`

// WriteLogin signs Pi in to one of its providers, which Pi then takes for an OAuth subscription. Once the login has
// expired, Pi refreshes it with this model.
func (m *Model) WriteLogin(dir, provider string, expires time.Time) error {
	if err := writeExtension(dir, "login-"+provider, fmt.Sprintf(loginExtension, m.url+"/token", provider)); err != nil {
		return err
	}
	path := filepath.Join(dir, "auth.json")
	logins := object{}
	if err := readJSON(path, &logins); err != nil {
		return err
	}
	logins[provider] = login(FirstToken, expires)
	return writeJSON(path, logins)
}

// OnRefresh has f called for each refresh of a login, which is answered when f returns.
func (m *Model) OnRefresh(f func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.onRefresh = f
}

func (m *Model) refresh(w http.ResponseWriter, _ *http.Request) {
	m.mu.Lock()
	hook := m.onRefresh
	m.mu.Unlock()
	if hook != nil {
		hook()
	}
	_ = json.NewEncoder(w).Encode(login(RefreshedToken, time.Now().Add(24*time.Hour))) // Pi may have gone
}

func login(token string, expires time.Time) object {
	return object{"type": "oauth", "access": token, "refresh": "refresh-of-" + token, "expires": expires.UnixMilli()}
}
