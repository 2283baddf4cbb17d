/** What a document remembers of its own requests, for those that were made before anyone listened. */

export interface PastRequest {
  url: string;
  /** When it began, as by `Date.now()`. */
  at: number;
  ms: number;
  /** 0 if it failed, or if another origin does not tell. */
  status: number;
  /** The page's code asked for it or went to it, unlike a picture, a style sheet or a script. */
  data: boolean;
}

export function pastRequests(): { page: string; requests: PastRequest[] } {
  const timings = [...performance.getEntriesByType("navigation"), ...performance.getEntriesByType("resource")];
  const requests = (timings as PerformanceResourceTiming[])
    .filter(({ name }) => /^https?:/.test(name))
    .map(({ name, startTime, duration, responseStatus, initiatorType }) => ({
      url: name,
      at: performance.timeOrigin + startTime,
      ms: Math.round(duration),
      status: responseStatus,
      data: /^(navigation|fetch|xmlhttprequest|beacon)$/.test(initiatorType),
    }));
  return { page: location.href, requests };
}
