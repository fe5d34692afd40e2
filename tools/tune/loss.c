#include "tune/loss.h"

#include <math.h>

static const double noise = 0.08;        // errors count as squares below this, and linearly above
static const double level_weight = 0.25; // of the error that all of a problem's rows share
static const double regret_weight = 1;
static const double indecision =
    0.015; // the selector is taken to pick at random among closer scores

static double least_of(const double *values, int count) {
    double least = values[0];
    for (int i = 1; i < count; i++) least = fmin(least, values[i]);
    return least;
}

void loss_weigh(const scorer *model, const double *predicted, const loss_terms *terms) {
    for (const shape *each = model->shapes; each < model->shapes + model->shape_count; each++) {
        if (each->is_left_out) continue;
        double best = least_of(terms->measured + each->first, each->count);
        double favourite = least_of(predicted + each->first, each->count);
        double total = 0;
        for (int i = each->first; i < each->first + each->count; i++) {
            double behind = fmin(terms->measured[i] - best, predicted[i] - favourite);
            total += terms->weights[i] = 0.1 + exp(-3 * behind);
        }
        for (int i = each->first; i < each->first + each->count; i++) terms->weights[i] /= total;
    }
}

// The pseudo-Huber function.
static double robust(double error, double *slope) {
    double length = sqrt(error * error + noise * noise);
    *slope = error / length;
    return length - noise;
}

// Errors that differ among a problem's candidates can change the choice. An error that they all
// share cannot, so it counts less.
static double errors(const shape *which, const loss_terms *terms, const double *predicted,
                     double *slopes) {
    int end = which->first + which->count;
    double level = 0;
    for (int i = which->first; i < end; i++)
        level += terms->weights[i] * (predicted[i] - terms->measured[i]);
    double level_slope = 0;
    double loss = level_weight * robust(level, &level_slope);
    level_slope *= level_weight;
    for (int i = which->first; i < end; i++) {
        loss += terms->weights[i] * robust(predicted[i] - terms->measured[i] - level, &slopes[i]);
        slopes[i] *= terms->weights[i];
        level_slope -= slopes[i];
    }
    for (int i = which->first; i < end; i++) slopes[i] += level_slope * terms->weights[i];
    return loss;
}

// The regret: the time lost by the selector's choice, smoothed so that it has a gradient.
static double regret(const shape *which, const loss_terms *terms, const double *predicted,
                     double *slopes) {
    int end = which->first + which->count;
    double favourite = least_of(predicted + which->first, which->count);
    double odds = 0;
    double chosen = 0;
    for (int i = which->first; i < end; i++) {
        double each = exp((favourite - predicted[i]) / indecision);
        odds += each;
        chosen += each * terms->measured[i];
    }
    chosen /= odds;
    for (int i = which->first; i < end; i++)
        slopes[i] -= regret_weight * exp((favourite - predicted[i]) / indecision) / odds *
                     (terms->measured[i] - chosen) / indecision;
    return regret_weight * (chosen - least_of(terms->measured + which->first, which->count));
}

double loss_of(const scorer *model, const loss_terms *terms, const double *predicted,
               double *slopes) {
    double loss = 0;
    for (const shape *each = model->shapes; each < model->shapes + model->shape_count; each++) {
        if (each->is_left_out) continue;
        loss += errors(each, terms, predicted, slopes);
        loss += regret(each, terms, predicted, slopes);
    }
    return loss;
}
