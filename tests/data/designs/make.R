# Writes panel.csv, a made-up unbalanced panel, and R's estimates for it. Run it in this folder.
suppressMessages({library(fixest); library(sandwich); library(survey)})
setFixest_notes(FALSE)
set.seed(20)
d <- expand.grid(year = 2001:2012, firm = 1:30)
d <- d[runif(nrow(d)) < 0.75 | d$firm == 1, ]
d <- rbind(d, data.frame(year = 2003, firm = 31))
n <- nrow(d)
d$region <- letters[d$firm %% 6 + 1]
d$grade <- sample(c("low", "mid", "top"), n, TRUE)
d$w <- round(runif(n, 0.5, 3), 2)
d$x <- round(rnorm(31)[d$firm] + rnorm(12)[d$year - 2000] + rnorm(n), 3)
d$z <- round(rexp(n), 3)
d$y <- round(d$x - d$z + rnorm(31)[d$firm] + rnorm(12)[d$year - 2000] + rnorm(n) * (1 + d$z), 3)
d$t <- seq_len(n)
write.csv(d, "panel.csv", row.names = FALSE, quote = FALSE)

of <- function(m, v, terms = c("x", "z")) list(n = nobs(m), estimate = coef(m)[terms], se = sqrt(diag(v))[terms])
fixed <- function(...) { m <- feols(..., data = d); c(of(m, vcov(m)), list(p = pvalue(m)[c("x", "z")])) }
plain <- lm(y ~ x + z, d)
weighted <- lm(y ~ x + z, d, weights = w)
paired <- d[d$firm != 31, ]
by_firm <- lm(y ~ x + z + factor(firm), paired)
by_year <- lm(y ~ x + z + factor(year), d, weights = w)
surveyed <- svyglm(y ~ x + z, svydesign(~firm, weights = ~w, data = d))
jackknife <- function(f, rows, ...) {
  b <- coef(lm(f, rows, weights = w))[c("x", "z")]
  moves <- sapply(unique(rows$firm), function(g) coef(lm(f, rows[rows$firm != g, ], weights = w))[names(b)] - b)
  (ncol(moves) - 1) / ncol(moves) * tcrossprod(moves)
}
cases <- list(
  hc0 = of(plain, vcovHC(plain, "HC0")),
  hc1 = fixed(y ~ x + z, vcov = "hetero"),
  hc2 = of(plain, vcovHC(plain, "HC2")),
  survey = of(weighted, vcovHC(weighted, "HC3")),
  survey_package = of(surveyed, vcov(surveyed) * (n - 1) / (n - 3)),
  cr1 = fixed(y ~ x + z, cluster = ~firm),
  two_way = fixed(y ~ x + z, cluster = ~firm + year),
  cr3 = of(plain, vcovJK(plain, ~firm, center = "estimate")),
  cr3_weighted = of(weighted, jackknife(y ~ x + z, d)),
  absorb = fixed(y ~ x + z | firm, vcov = "iid"),
  absorb_two = fixed(y ~ x + z | firm + year, weights = ~w, vcov = "iid", fixef.tol = 1e-10),
  absorb_three = fixed(y ~ x + z | firm + year + grade, vcov = "hetero", fixef.tol = 1e-10),
  absorb_cr1 = fixed(y ~ x + z | firm + year, cluster = ~firm, fixef.tol = 1e-10),
  absorb_coarser = fixed(y ~ x + z | firm, cluster = ~region),
  absorb_hc3 = of(by_firm, vcovHC(by_firm, "HC3")),
  absorb_cr3 = of(by_year, jackknife(y ~ x + z + factor(year), d)),
  newey_west = of(plain, NeweyWest(plain, lag = 4, prewhite = FALSE, adjust = TRUE))
)
writeLines(jsonlite::toJSON(cases, auto_unbox = TRUE, digits = 12), "values.json")
