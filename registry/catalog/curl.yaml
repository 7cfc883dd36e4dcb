# The exit codes of curl and wget. Their messages, where there are any, say more.

- id: curl.exit
  protocol: exit
  program: curl
  category: invalid_request
  remedy: Correct the URL or the options.
  user_message: A command I ran did not succeed.
  codes:
    '1': curl does not support the URL's scheme.
    '2': curl was given an option that it cannot use.
    '3': The URL is malformed.
    '26': curl could not read a local file.

- id: curl.exit
  protocol: exit
  program: curl
  category: network
  action: FALLBACK
  severity: medium
  codes:
    '5': The proxy's name does not resolve.
    '6': The host name does not resolve.
    '47': The server's redirects never end.

- id: curl.exit
  protocol: exit
  program: curl
  category: network
  action: FALLBACK
  severity: medium
  user_message: I could not make a secure connection to a service I rely on.
  codes:
    '51': The server's certificate is for another host name.
    '58': curl cannot use the client certificate.
    '60': The server's certificate is not trusted.
    '77': curl cannot read its trusted certificates.

- id: curl.exit
  protocol: exit
  program: curl
  category: network
  codes:
    '7': curl could not connect to the host.
    '35': The TLS handshake broke off.
    '16': The HTTP/2 connection failed.
    '18': The reply was cut short.
    '52': The server closed the connection without a reply.
    '55': The connection failed while sending.
    '56': The connection failed while receiving.
    '92': The HTTP/2 stream was reset.

- id: curl.exit
  protocol: exit
  program: curl
  category: timeout
  codes:
    '28': The transfer ran past its time limit.

- id: curl.exit
  protocol: exit
  program: curl
  rank: generic
  category: invalid_request
  rejected: false
  correctable: false
  user_message: A command I ran did not succeed.
  codes:
    '22': The server answered with an error status.

- id: curl.exit
  protocol: exit
  program: curl
  category: server
  action: FALLBACK
  user_message: A command I ran did not succeed.
  codes:
    '23': curl could not write what it received.

- id: curl.exit
  protocol: exit
  program: curl
  category: invalid_request
  rejected: false
  correctable: false
  user_message: That is more than a service I rely on accepts at once.
  codes:
    '63': The file is larger than the limit given.

- id: curl.exit
  protocol: exit
  program: curl
  category: auth
  codes:
    '67': The server rejected the login.

- id: wget.exit
  protocol: exit
  program: wget
  rank: generic
  category: network
  codes:
    '4': wget failed on the network.

- id: wget.exit
  protocol: exit
  program: wget
  rank: generic
  category: network
  action: FALLBACK
  severity: medium
  user_message: I could not make a secure connection to a service I rely on.
  codes:
    '5': The server's certificate is not trusted.

- id: wget.exit
  protocol: exit
  program: wget
  rank: normal
  category: auth
  codes:
    '6': The server rejected the login.
