# Writes answers.json: R's figures for the invented patients in patients.csv. Run it in this folder.
suppressMessages({library(rms); library(pROC); library(splines); library(jsonlite)})
set.seed(7)
n <- 360
d <- data.frame(
  age = round(rnorm(n, 60, 10)), marker = round(rexp(n), 2), noise = round(rnorm(n), 2),
  arm = sample(c("a", "b", "c"), n, TRUE), ward = sample(30, n, TRUE), late = rep(0:1, each = n / 2)
)
score <- 0.06 * (d$age - 60) + 0.9 * sqrt(d$marker) + 0.6 * (d$arm == "b") - 1.4 + rlogis(n)
d$grade <- findInterval(score, c(-1, 0.8))
d$y <- as.integer(score > 0)
write.csv(d, "patients.csv", row.names = FALSE, quote = FALSE)
out <- list()
area <- function(y, p) as.numeric(auc(y, p, direction = "<", quiet = TRUE))
tight <- glm.control(1e-14, 100)

# validate() takes nothing else from the generator, so these are its draws.
B <- 12
set.seed(1); draws <- replicate(B, sample(n, replace = TRUE), simplify = FALSE)
out$draws <- sapply(draws, function(rows) paste(tabulate(rows, n), collapse = ""))
validated <- function(formula) {
  fit <- lrm(formula, d, x = TRUE, y = TRUE, eps = 1e-10)
  set.seed(1); v <- rms::validate(fit, B = B)[, c("index.orig", "index.corrected")]
  list(auc = 0.5 + v["Dxy", ] / 2, slope = v["Slope", ], brier = v["B", ])
}
out$plain <- validated(y ~ age + marker + noise + arm)
out$ordinal <- validated(grade ~ age + marker + noise + arm)["slope"]

# Knots and a search in every draw.
learn <- function(rows) step(
  do.call(glm, list(y ~ age + ns(marker, 3) + noise + arm, binomial, rows, control = tight)), trace = 0
)
figures <- function(fit, rows) {
  p <- predict(fit, rows, type = "response")
  slope <- coef(glm(rows$y ~ qlogis(p), binomial, control = tight))[[2]]
  c(auc = area(rows$y, p), slope = slope, brier = mean((rows$y - p)^2))
}
optimism <- sapply(draws, function(rows) { fit <- learn(d[rows, ]); figures(fit, d[rows, ]) - figures(fit, d) })
out$searched <- as.list(figures(learn(d), d) - rowMeans(optimism))

# The early patients' model on the late ones.
test <- d[d$late == 1, ]
p <- predict(glm(y ~ age + marker + noise + arm, binomial, d[d$late == 0, ], control = tight), test, type = "response")
odds <- qlogis(p)
at <- seq(min(p), max(p), length.out = 101)[c(1, 26, 51, 76, 101)]
knots <- quantile(odds, c(0.05, 0.35, 0.65, 0.95))
basis <- function(x) rcspline.eval(x, knots, inclx = TRUE)
curve <- glm(test$y ~ basis(odds), binomial, control = tight)
x <- cbind(1, basis(qlogis(at)))
band <- function(v) c(plogis(x %*% coef(curve) + qnorm(0.975) * sqrt(rowSums(x %*% v * x))))
v <- val.prob(p, test$y, pl = FALSE)
line <- glm(test$y ~ odds, binomial, control = tight)
level <- glm(test$y ~ offset(odds), binomial, control = tight)
by_ward <- function(fit) tail(coef(fit) + qnorm(0.975) * sqrt(diag(sandwich::vcovCL(fit, test$ward, "HC0"))), 1)
out$late <- list(
  slope_ci = unname(confint.default(line)[2, ]), intercept_ci = c(confint.default(level)),
  highs_by_ward = unname(c(by_ward(level), by_ward(line))), observed_to_expected = mean(test$y) / mean(p),
  predicted = at, observed = c(plogis(x %*% coef(curve))), high = band(vcov(curve)),
  high_by_ward = band(sandwich::vcovCL(curve, test$ward, "HC0")),
  mean_error = mean(abs(fitted(curve) - p)), slope = v[["Slope"]], brier = v[["Brier"]], gini = 2 * area(test$y, p) - 1,
  ks = unname(suppressWarnings(ks.test(p[test$y == 1], p[test$y == 0]))$statistic),
  auc_ci = as.numeric(ci.auc(test$y, p, direction = "<", quiet = TRUE))[c(1, 3)],
  net_benefit = sapply(c(0.1, 0.35, 0.7), function(t) mean((p >= t) * (test$y - (1 - test$y) * t / (1 - t))))
)
write_json(out, "answers.json", digits = NA, auto_unbox = TRUE, pretty = TRUE)
