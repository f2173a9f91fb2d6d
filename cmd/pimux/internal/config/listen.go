package config

import (
	"fmt"
	"net/netip"
	"strings"
)

// MetricsAddress is where metrics are served, or empty if they are off.
func (c Config) MetricsAddress() string {
	address, _ := listenAddress(c.Metrics.Listen) // Load has reported the error
	return address
}

// listenAddress completes a port to an address on loopback. Any other interface has to be named.
func listenAddress(text string) (string, error) {
	if text == "" {
		return "", nil
	}
	full := strings.TrimPrefix(strings.TrimPrefix(text, "localhost:"), ":")
	if !strings.Contains(full, ":") {
		full = "127.0.0.1:" + full
	}
	if address, err := netip.ParseAddrPort(full); err != nil || address.Port() == 0 {
		return "", fmt.Errorf(`metrics.listen must be a port such as "9464", or an IP address with one, not %q`, text)
	}
	return full, nil
}
