# Browsers, as Playwright, Puppeteer and Selenium report them.

- id: browser.network
  priority: -75
  patterns: ['\bERR_(INTERNET_DISCONNECTED|(TUNNEL|PROXY|SOCKS)_CONNECTION_FAILED|CONNECTION_(FAILED|ABORTED)|ADDRESS_UNREACHABLE|QUIC_PROTOCOL_ERROR|NETWORK_IO_SUSPENDED)', 'NS_ERROR_NET_']
  meaning: The browser could not reach the site.
  category: network
  match: ['net::ERR_PROXY_CONNECTION_FAILED while opening the page']
  no_match: ['net::ERR_BLOCKED_BY_CLIENT']

- id: browser.page_changed
  priority: -45
  patterns: ['execution context was destroyed|stale ?element|not attached to the (DOM|page)|frame (was|got) detached|interrupted by another navigation|page is navigating']
  meaning: The page changed while the action ran.
  category: conflict
  action: RETRY
  match: ['click: the frame was detached']
  no_match: ['the file is attached to the page']

- id: browser.closed
  priority: -45
  patterns: ['(context or browser|browser|page) has been closed|\btarget (closed|crashed)|page crashed|invalid session id|chrome not reachable']
  meaning: The page or its browser is gone.
  category: server
  action: FALLBACK
  correctable: true
  remedy: Open a new page, then repeat the steps that led here.
  match: ['screenshot: Target closed']
  no_match: ['the target is close']

- id: browser.wrong_element
  priority: -45
  patterns: ['strict mode violation|element (is )?not (interactable|clickable)|element click intercepted|element is not an? <']
  meaning: The selector does not pick out one element that can take this action.
  category: invalid_request
  remedy: Look at the page again, and use a selector that fits exactly one usable element.
  match: ['fill: strict mode violation, 2 elements fit']
  no_match: ['the element is clickable']
