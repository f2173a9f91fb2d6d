package scripted

import (
	"fmt"
	"maps"
	"math"
	"net/http"
	"time"
)

// Ending is how a streamed reply ends, after all that it holds has been sent.
type Ending int

// The endings.
const (
	Complete Ending = iota
	Length          // the model ran out of output tokens
	Cut             // the stream closes without its last events
	Broken          // the provider reports its own failure inside the stream
)

// Ending changes how the reply ends.
func (r Reply) Ending(end Ending) Reply {
	r.End = end
	return r
}

// Fail answers with an HTTP error, with the words inside the provider's own error body.
func Fail(status int, words string) Reply { return Reply{Status: status, Error: words} }

// FailWith answers with an HTTP error and exactly this body, as a proxy might.
func FailWith(status int, body string) Reply { return Reply{Status: status, Body: body} }

// WithHeader adds a header to the answer.
func (r Reply) WithHeader(name, value string) Reply {
	header := map[string]string{}
	maps.Copy(header, r.Header)
	header[name] = value
	r.Header = header
	return r
}

// RateLimit is a per-minute limit, with the wait wherever the provider puts it: in Retry-After, or as Exhausted does.
func RateLimit(wait time.Duration) Reply {
	return Reply{Status: http.StatusTooManyRequests, limit: rateLimit, wait: wait}
}

// UsageLimit is a subscription's usage window that is spent until reset. Anthropic tells the time in headers,
// OpenAI in the body's resets_at, and Google in its words.
func UsageLimit(reset time.Time) Reply {
	return Reply{Status: http.StatusTooManyRequests, limit: usageLimit, reset: reset}
}

// Exhausted is Google's wording of a rate limit, in any format. Only the words tell the wait.
func Exhausted(wait time.Duration) Reply {
	return Fail(http.StatusTooManyRequests, fmt.Sprintf("Resource has been exhausted (e.g. check quota). Please retry in %ds.", seconds(wait)))
}

type limit int

const (
	rateLimit limit = iota + 1
	usageLimit
)

// seconds rounds up, so that whoever waits that long is not early.
func seconds(d time.Duration) int { return max(0, int(math.Ceil(d.Seconds()))) }

// unixSeconds rounds up too.
func unixSeconds(t time.Time) int64 { return t.Add(time.Second - 1).Unix() }
