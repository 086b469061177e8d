import {hasKey, requestJson} from './api.js';
import {server} from './server.js';

const quoted = (text) => `'${text.replaceAll('\'', '\'\\\'\'')}'`;

/** A POSIX shell command that makes the same speech. It never holds the key. */
export function curlCommand(request) {
  // Nobody has the key of the app's private server, so there the command is for `quaver serve`.
  const url = new URL('v1/audio/speech', server.app ? 'http://localhost:8000' : location.href);
  return [
    `curl --fail ${quoted(url.origin + url.pathname)}`,
    ...(hasKey() && !server.app ? ['-H "Authorization: Bearer $QUAVER_API_KEY"'] : []),
    '-H \'Content-Type: application/json\'',
    `-d ${quoted(requestJson({...request, response_format: 'wav', stream: false}))}`,
    '-o speech.wav',
  ].join(' \\\n  ');
}
