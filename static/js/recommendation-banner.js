// Shows the top recommendation for the visitor's selections below a destination's landmark list.

import { createLatestFetcher } from "./latest-request.js";
import { addSelectionsToUrl, loadSelections } from "./visitor-selections.js";

const banner = document.querySelector(".recommendation-banner");
const fetchLatest = createLatestFetcher();

async function refreshBanner() {
  if (!loadSelections().liked.length) return showRecommendation(null);
  const response = await fetchLatest(addSelectionsToUrl(banner.dataset.source));
  if (response) showRecommendation(response.ok ? JSON.parse(response.text)[0] : null);
}

function showRecommendation(recommendation) {
  banner.hidden = !recommendation;
  if (!recommendation) return;
  Object.assign(banner.querySelector("[data-name]"), { textContent: recommendation.name, href: recommendation.url });
  banner.querySelector("[data-reason]").textContent = recommendation.because;
}

document.addEventListener("selections-changed", refreshBanner);
addEventListener("pageshow", refreshBanner);
